// The report's tables: channels, tasks and answers.

import { openEntry } from "../answers/editor.js";
import { may } from "../api.js";
import { number, percent, t } from "../language.js";
import { botName } from "../names.js";
import { badge, button, card, table } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { channelName } from "./scope.js";

const STEPS_SHOWN = 6;

export const resolvedShare = (figures) => ("resolved_share" in figures ? percent(figures.resolved_share) : "–");
export const handedOff = (figures) => figures.resolutions.RESOLUTION_HANDED_OFF ?? 0;

export function wait(seconds) {
  if (seconds === undefined) return "–";
  const [unit, length] = seconds < 120 ? ["second", 1] : seconds < 7200 ? ["minute", 60] : ["hour", 3600];
  return number(seconds / length, { style: "unit", unit, maximumFractionDigits: 1 });
}

export function channelTable(channels) {
  const headers = t(
    ["Channel", "Conversations", "Resolved", "Handed off", "Median wait", "90% taken within", "Not taken"],
    ["渠道", "会话数", "自助解决率", "转人工", "等待中位数", "90% 接入用时", "无人接入"],
  );
  const cells = ({ channel, figures, waiting }) => [
    text(channelName(channel), "strong"),
    number(figures.conversations),
    resolvedShare(figures),
    number(handedOff(figures)),
    wait(waiting.median_seconds),
    wait(waiting.p90_seconds),
    number(waiting.missed),
  ];
  return card(t("By channel", "各渠道"), table(headers, channels.map(cells)));
}

export function taskTable(tasks) {
  const results = {
    TASK_RESULT_ABANDONED: { label: t("Abandoned", "中途放弃"), tone: "info" },
    TASK_RESULT_FAILED: { label: t("Failed", "失败"), tone: "bad" },
    TASK_RESULT_HANDED_OFF: { label: t("Handed off", "转人工"), tone: "accent" },
  };
  const step = ({ name, result, times }) =>
    h("li", { class: "row" }, badge(`${results[result].label} ${number(times)}`, results[result].tone), text(name));

  function cells(task) {
    const [finished, rest] = [task.results.TASK_RESULT_FINISHED ?? 0, task.steps.slice(STEPS_SHOWN)];
    const unrecorded = task.results.TASK_RESULT_UNSPECIFIED ?? 0;
    return [
      text(task.title, "strong"),
      number(task.started),
      [
        `${number(finished)} (${percent(finished / task.started)})`,
        unrecorded > 0 &&
          h("small", { class: "text" }, t(`\n${number(unrecorded)} not recorded`, `\n${number(unrecorded)} 次无记录`)),
      ],
      [
        h("ul", { class: "stops" }, task.steps.slice(0, STEPS_SHOWN).map(step)),
        rest.length > 0 &&
          h("details", {}, h("summary", {}, t("More", "更多")), h("ul", { class: "stops" }, rest.map(step))),
      ],
    ];
  }

  const headers = t(["Task", "Begun", "Finished", "Where the others stop"], ["任务", "发起", "完成", "其余停在哪一步"]);
  return card(t("Tasks", "任务"), table(headers, tasks.map(cells)));
}

export function answerTable(title, answers, none, changed) {
  const cells = (one) => [
    [text(one.name, "clamp"), h("small", {}, botName(one.bot))],
    number(one.times),
    `${number(one.liked)} / ${number(one.disliked)}`,
    one.editable &&
      may("change_entry") &&
      button(t("Open", "打开"), () => openEntry(one.bot, one.id, changed), { kind: "quiet small" }),
  ];
  const headers = t(["Question", "Given", "Up / down", ""], ["问题", "次数", "好评 / 差评", ""]);
  return card(title, answers.length ? table(headers, answers.map(cells)) : h("small", {}, none));
}
