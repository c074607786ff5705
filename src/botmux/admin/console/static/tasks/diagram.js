// Draws steps as nested lists, which tasks.css turns into a flowchart. The text wraps, and a screen reader can follow it.

import { t } from "../language.js";
import { h, text } from "../ui/dom.js";

export const addressOf = (task) => `#/tasks/${encodeURIComponent(task)}`;

const kinds = () => ({
  ask: ["plain", t("Ask", "询问")],
  client: ["plain", t("From the client", "由客户端提供")],
  say: ["plain", t("Say", "告知")],
  read: ["info", t("Look up", "查询")],
  confirm: ["accent", t("Confirm", "确认")],
  write: ["bad", t("Write", "提交")],
  if: ["warn", t("If", "如果")],
  offer: ["accent", t("Offer", "提议")],
  pick: ["accent", t("Pick", "选择")],
  goto: ["good", t("Go to", "转到")],
  handoff: ["good", t("Hand off", "转人工")],
  end: ["plain", t("End", "结束")],
});

function box({ kind, name, text: words }) {
  const [tone, label] = kinds()[kind];
  const summary = kind === "confirm" && !words && t("A list of the slots", "列出已填的各项");
  let body = words && text(words);
  if (kind === "goto") body = h("a", { href: addressOf(name) }, text(words));
  else if (["read", "write", "if"].includes(kind)) body = h("code", { class: "text" }, words);
  return h(
    "div",
    { class: `box ${tone} ${kind}-step` },
    h("div", { class: "row" }, h("strong", {}, label), name && h("code", {}, name)),
    summary ? h("small", {}, summary) : body,
  );
}

const goesOn = (steps) => !steps.at(-1)?.ends;

const lane = ([label, steps]) =>
  h("div", { class: goesOn(steps) ? "lane goes-on" : "lane" }, h("small", {}, label), diagram(steps));

/** The branch that goes on keeps to the main line. */
function fork({ kind, then, otherwise }) {
  const labels = kind === "pick" ? [t("picked", "选定"), t("none", "没有合适的")] : [t("yes", "是"), t("no", "否")];
  const lanes = [then, otherwise].map((steps, index) => [labels[index], steps]);
  if (!goesOn(then) && goesOn(otherwise)) lanes.reverse();
  return h("div", { class: goesOn(then) && goesOn(otherwise) ? "fork rejoins" : "fork" }, lanes.map(lane));
}

export const diagram = (steps) =>
  h(
    "ol",
    {},
    steps.map((step) => h("li", {}, box(step), step.then.length + step.otherwise.length > 0 && fork(step))),
  );
