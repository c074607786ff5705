// How one reply came about: its candidates, slots and steps.

import { openEntry } from "../answers/editor.js";
import { may } from "../api.js";
import { duration, percent, t } from "../language.js";
import { botName, lookUp, outcomes } from "../names.js";
import { releaseName } from "../releases/names.js";
import { badge, button, row } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { empty } from "../ui/states.js";

const stepNames = () => ({
  analyse: t("Analyse", "分析文本"),
  rules: t("Rules", "规则"),
  classify: t("Classify", "分类"),
  propose: t("Propose", "给出候选"),
  commit: t("Act", "执行操作"),
  exact: t("Exact match", "精确匹配"),
  quick: t("Quick match", "快速匹配"),
  guess: t("First guess", "初步判断"),
  votes: t("Votes", "近邻投票"),
  recall: t("Recall", "召回"),
  verify: t("Verify", "核验"),
  judge: t("LLM judge", "大模型判定"),
  wording: t("Wording", "字面匹配"),
  wordings: t("Generated wordings", "生成的问法"),
  encode: t("Encode", "句向量编码"),
  rank: t("Rank", "排序"),
  rerank: t("Rerank", "重排"),
  link: t("Find entities", "实体链接"),
  operate: t("Compute", "运算"),
  "follow up": t("Follow up", "承接上文"),
  search: t("Search", "检索"),
  read: t("Read", "阅读"),
  recognise: t("Recognise", "识别任务"),
  edits: t("Live edits", "实时编辑"),
  slots: t("Fill slots", "填槽"),
});

function candidateView({ bot, id, question, text: answer, confidence, citation, facts }) {
  const page = citation?.page && t(`page ${citation.page}`, `第 ${citation.page} 页`);
  const editable = bot === "faq" || bot === "chitchat";
  const open = may("change_entry") ? t("Edit", "编辑") : t("Open", "打开");
  return h(
    "li",
    {},
    h(
      "div",
      { class: "spread" },
      text(question || (bot === "task" && id) || answer, "strong clamp"),
      h("span", { class: "figure" }, percent(confidence)),
    ),
    h("div", { class: "meter", style: { "--share": confidence } }),
    (question || bot === "task") && text(answer, "muted clamp"),
    facts.map(({ subject, relation, object }) => text(`${subject} → ${relation} → ${object}`, "source")),
    citation?.file && text([citation.file, citation.heading, page].filter(Boolean).join(" · "), "source"),
    row(badge(botName(bot)), editable && button(open, () => openEntry(bot, id), { kind: "quiet small" })),
  );
}

/** A step names an entry by its id, which may be a hash. */
const byQuestion = (detail, candidates) =>
  detail.replace(/\bq[0-9a-f]{10}(-[0-9a-f]+)*\b/g, (id) => {
    const question = candidates.find((candidate) => candidate.id === id)?.question;
    return question ? `“${question}”` : t("another entry", "另一个条目");
  });

const stepView = ({ service, name, detail, milliseconds }, candidates) =>
  h(
    "li",
    {},
    h(
      "div",
      { class: "spread" },
      h("span", {}, h("strong", {}, lookUp(stepNames(), name)), " ", h("small", {}, botName(service))),
      h("small", { class: "figure" }, duration(milliseconds)),
    ),
    detail && text(byQuestion(detail, candidates), "muted"),
  );

const part = (title, classes, items) => items.length > 0 && [h("h3", {}, title), h("ol", { class: classes }, items)];

export function explanation(turn) {
  if (!turn) {
    const about = t(
      "The candidates, their confidence and each step appear here.",
      "候选答案、置信度和每个步骤都会显示在这里。",
    );
    return empty("search", t("Why this reply?", "为什么这样回复？"), about);
  }
  const { outcome, candidates, slots, steps, release } = turn.reply;
  const slotViews = Object.entries(slots).map(([name, value]) =>
    h("li", { class: "spread" }, h("code", {}, name), text(value)),
  );
  return [
    h(
      "div",
      { class: "spread" },
      h("h2", {}, t("Why this reply", "判断过程")),
      badge(outcomes()[outcome].label, outcomes()[outcome].tone),
    ),
    text(turn.text, "quote"),
    part(t("Candidates", "候选答案"), "candidates", candidates.slice(0, 3).map(candidateView)),
    part(t("Slots", "槽位"), "", slotViews),
    part(
      t("Steps", "步骤"),
      "steps",
      steps.map((step) => stepView(step, candidates)),
    ),
    h("small", {}, t("Release ", "版本 "), releaseName(release)),
  ];
}
