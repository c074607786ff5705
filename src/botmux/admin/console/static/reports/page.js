// Figures for a manager, by period and channel.

import { call } from "../api.js";
import { showConversations } from "../conversations/list.js";
import { count, date, number, percent, t } from "../language.js";
import { barChart, stat } from "../traffic/charts.js";
import { button, card, heading } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { empty, loaded, noLog } from "../ui/states.js";
import { decoded, save } from "../ui/transfer.js";
import { resolutions, stillCounting } from "./resolutions.js";
import { channelPicker, periodPicker, scope } from "./scope.js";
import { answerTable, channelTable, handedOff, resolvedShare, taskTable, wait } from "./tables.js";

const COUNTING_SECONDS = 5;

function figures({ total, waiting, tasks }) {
  const [resolved, small] = ["RESOLVED", "SMALL_TALK"].map((name) => total.resolutions[`RESOLUTION_${name}`] ?? 0);
  const asked = total.conversations - small;
  const sum = (part) => tasks.reduce((sum, task) => sum + part(task), 0);
  const [begun, finished] = [sum((task) => task.started), sum((task) => task.results.TASK_RESULT_FINISHED ?? 0)];
  const [taken, waits, missed] = [waiting.taken, waiting.waiting, waiting.missed].map((one) => number(one));
  const handed = asked ? percent(handedOff(total) / asked) : "–";
  return h(
    "div",
    { class: "stats" },
    stat(
      t("Conversations", "会话数"),
      number(total.conversations),
      t(`${number(asked)} with a request`, `${number(asked)} 个提出了请求`),
    ),
    stat(
      t("Resolved without a person", "自助解决率"),
      resolvedShare(total),
      t(`${number(resolved)} of ${number(asked)}`, `${number(asked)} 个中的 ${number(resolved)} 个`),
    ),
    stat(t("Handed off", "转人工"), number(handedOff(total)), t(`${handed} of those`, `占 ${handed}`)),
    stat(
      t("Median wait", "等待中位数"),
      wait(waiting.median_seconds),
      waiting.taken + waiting.waiting + waiting.missed
        ? t(
            `${taken} taken, ${waits} waiting, ${missed} not taken`,
            `已接入 ${taken}，等待中 ${waits}，无人接入 ${missed}`,
          )
        : t("Nobody waited in the inbox", "没有人在“人工客服”中等待"),
    ),
    begun > 0 &&
      stat(
        t("Tasks finished", "任务完成"),
        number(finished),
        t(`of ${number(begun)} begun`, `共发起 ${number(begun)} 次`),
      ),
  );
}

function definitions() {
  const resolved = t(
    "Resolved without a person: the conversation never went to a person, no task was left open, and its last request got an answer with no thumb down or finished a task. Greetings and thanks are no requests, and conversations with nothing else are left out. A wrong answer that nobody rated counts as resolved.",
    "自助解决：会话没有转人工，没有未办完的任务，且最后一个请求得到了回答（没有差评）或办完了任务。问候和感谢不算请求，只有这些内容的会话不计入。答错但无人评价的，也会算作已解决。",
  );
  const rest = t(
    "A conversation ends after 30 minutes of silence, and counts for the day on which it began. The wait lasts until an agent takes the hand-off in the inbox.",
    "会话在沉默 30 分钟后结束，计入它开始的那一天。等待时间从转人工起，到客服在“人工客服”页接入为止。",
  );
  return h("div", { class: "definitions" }, h("small", {}, resolved), h("small", {}, rest));
}

function overTime({ periods, total }) {
  const { first_day, last_day } = scope();
  const form = first_day === last_day ? { timeStyle: "short", hourCycle: "h23" } : { month: "short", day: "numeric" };
  const kinds = Object.entries(resolutions()).filter(([name]) => total.resolutions[name]);
  const series = kinds.map(([name, kind]) => ({
    ...kind,
    values: periods.map((period) => period.figures.resolutions[name] ?? 0),
  }));
  const names = periods.map(({ start }) => ({ short: date(start, form), long: date(start, form) }));
  const read = ([name, { label, tone }]) =>
    button(
      [h("i", { class: `swatch ${tone}` }), `${label} ${number(total.resolutions[name])}`],
      () => showConversations(name),
      { kind: "quiet small key", title: t("Read these conversations", "查看这些会话") },
    );
  const title = t("How conversations ended", "会话的结果");
  return card(title, barChart({ title, periods: names, series, format: number, legend: kinds.map(read) }));
}

function reportView(report, changed) {
  const leftOut = count(report.test_chats, "test chat is", "test chats are", "个测试对话");
  const tests = report.test_chats > 0 && text(t(`${leftOut} not counted.`, `${leftOut}未计入。`), "muted");
  if (!report.total.conversations) {
    const about = t("Figures appear with the first customer.", "第一位客户到来后，这里就会有数据。");
    return empty("reports", t("No conversations in this period", "这段时间没有会话"), about, tests);
  }
  const [unused, liked] = [t("None was given.", "还没有给出答案。"), t("None got a thumb down.", "没有答案收到差评。")];
  return [
    figures(report),
    definitions(),
    overTime(report),
    channelTable(report.channels),
    report.tasks.length > 0 && taskTable(report.tasks),
    h(
      "div",
      { class: "charts" },
      answerTable(t("Most used answers", "最常用的答案"), report.most_used, unused, changed),
      answerTable(t("Most disliked answers", "差评最多的答案"), report.most_disliked, liked, changed),
    ),
    tests,
  ];
}

export function reportsPage({ title, overview }) {
  const [days, zone] = [number(overview.log_days), scope().time_zone];
  const about = t(`The log keeps ${days} days. Times are in ${zone}.`, `日志保留 ${days} 天，时区为 ${zone}。`);
  if (!overview.log_days) return h("div", { class: "page" }, heading(title, ""), noLog());
  const view = loaded(async () => {
    const report = await call("get_report", { scope: scope() });
    channels.offer(report.channels.map(({ channel }) => channel));
    if (report.counting) view.reloadIn(COUNTING_SECONDS);
    return [report.counting && stillCounting(), reportView(report, view.reload)];
  });
  const channels = channelPicker(view.reload);

  async function download() {
    const { name, data } = await call("export_report", { scope: scope() });
    save(decoded(name, data));
  }

  const exporting = button(t("Export CSV", "导出 CSV"), download, { icon: "download" });
  return h("div", { class: "page" }, heading(title, about, periodPicker(view.reload), channels, exporting), view);
}
