// What the assistant failed to answer, by topic.

import { openEntry } from "../answers/editor.js";
import { call, may } from "../api.js";
import { count, number, percent, t } from "../language.js";
import { withMasks } from "../names.js";
import { badge, button, heading, linkButton, row, select, tabs, when } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { empty, loaded, noLog, spinner } from "../ui/states.js";
import { addToEntry, answerGap, dismissGap } from "./answering.js";
import { suggestions } from "./suggestions.js";

const PAGE = 30;
const MOST = 2000;
const SAMPLES_SHOWN = 5;
// Below this the nearest entry is seldom about the same thing.
const NEAR = 0.05;
let days = 0;

function nearestView(gap, reload) {
  const add = () => void addToEntry(gap, gap.nearest, reload);
  // It cannot help questions that already get it, or that are another entry's own.
  const helps = gap.questions.some(({ entry, stored }) => !stored && entry?.id !== gap.nearest.id);
  return h(
    "div",
    { class: "nearest" },
    h(
      "div",
      {},
      h("small", {}, `${t("Nearest entry", "最接近的条目")} · ${percent(gap.nearest_confidence)}`),
      text(gap.nearest.question, "strong"),
      text(gap.nearest.answer, "muted clamp"),
    ),
    helps && button(t("This answers it", "就用这个答案"), add, { kind: "small", icon: "check" }),
    button(t("Edit", "编辑"), () => openEntry("faq", gap.nearest.id, reload), { kind: "quiet small" }),
  );
}

function actions(gap, reload) {
  const add = () => void addToEntry(gap, null, reload);
  return [
    gap.nearest && gap.nearest_confidence >= NEAR && nearestView(gap, reload),
    row(
      button(t("Write an answer", "补充答案"), () => answerGap(gap, reload), { kind: "primary small" }),
      gap.questions.some(({ stored }) => !stored) &&
        button(t("Add to an entry", "归入已有条目"), add, { kind: "small" }),
      button(t("Dismiss", "忽略"), () => void dismissGap(gap, reload), { kind: "quiet small" }),
    ),
  ];
}

function bringBack({ question_ids }, reload) {
  const undo = () => call("dismiss_gap", { question_ids, undo: true }).then(reload);
  return row(button(t("Bring back", "恢复到列表"), undo, { kind: "small", icon: "undo" }));
}

function gapView(gap, controls) {
  const [first, ...others] = gap.questions;
  const unseen = gap.question_ids.length - Math.min(gap.questions.length, SAMPLES_SHOWN);
  const reasons = [
    [gap.declined, t("declined", "次未回答"), "plain"],
    [gap.unresolved, t("picked nothing", "次未选择"), "warn"],
    [gap.disliked, t("disliked", "次差评"), "bad"],
  ];
  return h(
    "article",
    { class: "card gap" },
    h("div", { class: "gap-count" }, h("strong", {}, number(gap.sessions)), h("small", {}, t("asked", "次提问"))),
    h(
      "div",
      { class: "stack tight" },
      h("h2", { class: "text" }, withMasks(first.text)),
      others.length > 0 &&
        h(
          "ul",
          { class: "samples" },
          others.slice(0, SAMPLES_SHOWN - 1).map((one) => h("li", {}, text(withMasks(one.text)))),
        ),
      unseen > 0 &&
        h("small", {}, t(`and ${count(unseen, "more wording", "more wordings")}`, `另有 ${number(unseen)} 种问法`)),
      row(
        reasons.map(([times, label, tone]) => times > 0 && badge(`${number(times)} ${label}`, tone)),
        gap.keywords.map((keyword) => h("span", { class: "keyword" }, keyword)),
        h("small", {}, when(gap.last_asked)),
      ),
      controls,
    ),
  );
}

function gaps(dismissed) {
  let limit = PAGE;
  const list = loaded(async () => {
    const request = { days, limit, samples: 30, dismissed };
    const { gaps: found, total, pending, truncated } = await call("list_gaps", request);
    // The log is written a moment after each turn, so an empty list may be about to fill.
    list.reloadIn(pending || !total ? 2 : 15);
    const about = t(
      "Questions that are declined, disliked or left at “did you mean” gather here by topic.",
      "未能回答、收到差评或用户没有选择的问题，会按主题汇总在这里。",
    );
    const nothing = dismissed
      ? empty("check", t("Nothing is dismissed", "没有已忽略的问题"))
      : empty("check", t("No gaps", "没有待补充的问题"), about, linkButton(t("Try the chat", "去对话试试"), "#/chat"));
    const more = () => ((limit = Math.min(MOST, limit + PAGE)), list.reload());
    const checking = count(pending, "more question", "more questions", "个问题");
    return [
      pending > 0 && spinner(t(`Trying ${checking} on today's content`, `正在用当前内容重新检查 ${checking}`)),
      !total && !pending && nothing,
      found.map((gap) => gapView(gap, may("answer_gap") && (dismissed ? bringBack : actions)(gap, list.reload))),
      total > found.length && limit < MOST && row(button(t("Show more", "显示更多"), more)),
      truncated &&
        h(
          "small",
          {},
          t("The log is large, so older and rarer questions are left out.", "日志较大，较早和较少见的问题未列出。"),
        ),
    ];
  });
  return list;
}

export function gapsPage({ title, overview, tab }) {
  const current = ["suggestions", "dismissed"].includes(tab) ? tab : "questions";
  const listed = () => (current === "suggestions" ? suggestions(() => days) : gaps(current === "dismissed"));
  const list = overview.log_days ? listed() : noLog();
  const periods = [
    [0, t("The whole log", "全部日志")],
    [7, t("Last 7 days", "最近 7 天")],
    [1, t("Last 24 hours", "最近 24 小时")],
  ];
  const sections = [
    ["questions", t("Unanswered", "未解决的问题")],
    ["suggestions", t("Suggestions", "改进建议")],
    ["dismissed", t("Dismissed", "已忽略")],
  ];
  return h(
    "div",
    { class: "page" },
    heading(
      title,
      t("What customers asked and did not get, the most asked first.", "客户问了却没得到答案的问题，按提问次数排序。"),
      overview.log_days > 0 &&
        select(t("Period", "时间范围"), periods, days, (value) => ((days = Number(value)), list.reload())),
    ),
    tabs("gaps", sections, current),
    list,
  );
}
