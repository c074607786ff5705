// Turns, outcomes and latency, over time and for each bot.

import { call } from "../api.js";
import { date, duration, number, percent, t } from "../language.js";
import { botName, outcomes } from "../names.js";
import { card, heading, linkButton, select, table } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { empty, loaded, noLog } from "../ui/states.js";
import { barChart, lineChart, stat } from "./charts.js";

const REFRESH_SECONDS = 30;
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const DAY = { month: "short", day: "numeric" };
const ranges = () => ({
  hour: { label: t("Last hour", "最近 1 小时"), period_seconds: 60, periods: 60, short: CLOCK },
  day: { label: t("Last 24 hours", "最近 24 小时"), period_seconds: 3600, periods: 24, short: CLOCK },
  week: { label: t("Last 7 days", "最近 7 天"), period_seconds: 6 * 3600, periods: 28, short: DAY },
  month: { label: t("Last 30 days", "最近 30 天"), period_seconds: 86400, periods: 30, short: DAY },
});
const chosen = { range: "day", bot: "" };

const share = (tally, ...names) =>
  percent(names.reduce((sum, name) => sum + (tally.outcomes[name] ?? 0), 0) / tally.turns);
const answered = (tally) => share(tally, "OUTCOME_ANSWERED", "OUTCOME_PROMPTED");
const unanswered = (tally) => share(tally, "OUTCOME_DECLINED", "OUTCOME_CLARIFY");

function figures(total) {
  const rated = total.liked + total.disliked;
  const [up, down, slow] = [number(total.liked), number(total.disliked), duration(total.p95_milliseconds)];
  return h(
    "div",
    { class: "stats" },
    stat(t("Turns", "对话轮数"), number(total.turns), t("Test chats included", "含测试对话")),
    stat(
      t("Answered", "回答率"),
      answered(total),
      t(`${unanswered(total)} declined or unsure`, `${unanswered(total)} 未回答或不确定`),
    ),
    stat(
      t("Median latency", "延迟中位数"),
      duration(total.p50_milliseconds),
      t(`95% within ${slow}`, `95% 在 ${slow} 以内`),
    ),
    stat(
      t("Liked", "好评率"),
      rated ? percent(total.liked / rated) : "–",
      t(`${up} up, ${down} down`, `${up} 个好评，${down} 个差评`),
    ),
  );
}

function charts(traffic, { period_seconds, short }) {
  const long = period_seconds < 86400 ? { ...DAY, ...CLOCK } : DAY;
  const starts = traffic.periods.map((_, index) => traffic.start + index * period_seconds);
  const periods = starts.map((start) => ({ short: date(start, short), long: date(start, long) }));
  const kinds = Object.entries(outcomes()).filter(([name]) => traffic.total.outcomes[name]);
  const bars = kinds.map(([name, outcome]) => ({
    ...outcome,
    values: traffic.periods.map((period) => period.outcomes[name] ?? 0),
  }));
  const line = (label, tone, name) => ({
    label,
    tone,
    values: traffic.periods.map((period) => (period.turns ? period[name] : null)),
  });
  const lines = [
    line(t("Median", "中位数"), "accent", "p50_milliseconds"),
    line(t("95th percentile", "95 分位"), "warn", "p95_milliseconds"),
  ];
  const [turns, latency] = [t("Turns by outcome", "各结果的轮数"), t("Latency", "延迟")];
  return h(
    "div",
    { class: "charts" },
    card(turns, barChart({ title: turns, periods, series: bars, format: number })),
    card(latency, lineChart({ title: latency, periods, series: lines, format: duration })),
  );
}

function botTable(bots) {
  const mix = (tally) => {
    const part = ([name, { label, tone }]) =>
      tally.outcomes[name] &&
      h("i", {
        class: `swatch ${tone}`,
        title: `${label} ${share(tally, name)}`,
        style: { flex: tally.outcomes[name] },
      });
    return h("div", { class: "mix" }, Object.entries(outcomes()).map(part));
  };
  const botRow = ([bot, tally]) => [
    h("strong", {}, botName(bot)),
    number(tally.turns),
    mix(tally),
    answered(tally),
    duration(tally.p50_milliseconds),
    duration(tally.p95_milliseconds),
    `${number(tally.liked)} / ${number(tally.disliked)}`,
  ];
  const headers = t(
    ["Bot", "Turns", "Outcomes", "Answered", "Median", "95th percentile", "Up / down"],
    ["机器人", "轮数", "结果", "回答率", "延迟中位数", "95 分位", "好评 / 差评"],
  );
  return card(
    t("Each bot", "各机器人"),
    table(
      headers,
      Object.entries(bots)
        .sort(([, a], [, b]) => b.turns - a.turns)
        .map(botRow),
    ),
    h(
      "small",
      {},
      t("A turn that no bot took counts for the one that came nearest.", "没有机器人回答的轮次，计入最接近的那个。"),
    ),
  );
}

export function trafficPage({ title, overview }) {
  const about = t(
    "Every turn of all routers. Reports counts customers.",
    "所有路由服务的每一轮对话。客户数据请看“报表”。",
  );
  if (!overview.log_days) return h("div", { class: "page" }, heading(title, about), noLog());
  const bots = [["", t("All bots", "全部机器人")], ...[...overview.bots, "router"].map((bot) => [bot, botName(bot)])];
  // It may have been removed since it was chosen, and the list would then show "All bots".
  if (!bots.some(([bot]) => bot === chosen.bot)) chosen.bot = "";
  const view = loaded(async () => {
    const range = ranges()[chosen.range];
    const { period_seconds, periods } = range;
    const traffic = await call("get_traffic", {
      period_seconds,
      periods,
      bot: chosen.bot,
      utc_offset_minutes: -new Date().getTimezoneOffset(),
    });
    view.reloadIn(REFRESH_SECONDS);
    if (traffic.total.turns) return [figures(traffic.total), charts(traffic, range), botTable(traffic.bots)];
    const advice = t("Charts appear with the first message.", "收到第一条消息后，这里就会出现图表。");
    return empty(
      "traffic",
      t("No turns in this period", "这段时间没有对话"),
      advice,
      linkButton(t("Try the chat", "去对话试试"), "#/chat"),
    );
  });
  const picker = (name, label, options) =>
    select(label, options, chosen[name], (value) => ((chosen[name] = value), view.reload()));
  const periods = Object.entries(ranges()).map(([name, { label }]) => [name, label]);
  return h(
    "div",
    { class: "page" },
    heading(title, about, picker("bot", t("Bot", "机器人"), bots), picker("range", t("Period", "时间范围"), periods)),
    view,
  );
}
