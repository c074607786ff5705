// The forms that answer a gap: with a new entry, or with one that is there.

import { answerQuestion, latestEntry, openEntry } from "../answers/editor.js";
import { offerUndo, reportEdits } from "../answers/history.js";
import { call } from "../api.js";
import { count, t } from "../language.js";
import { button, choice, field, searchBox } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { debounced, h, text } from "../ui/dom.js";
import { loaded } from "../ui/states.js";

export const maskedHint = () =>
  t("The log hid a personal detail in this one. Reword it to use it.", "日志隐去了其中的个人信息，改写后才能使用。");

/** A wording that an entry has already is mended there. */
function ownedView({ text: asked, entry }, changed) {
  const open = () => (view.closest("dialog").close(), openEntry("faq", entry.id, changed));
  const view = h(
    "div",
    { class: "spread" },
    h("small", { class: "text" }, t(`“${asked}” already has an entry.`, `“${asked}”已有条目。`)),
    button(t("Open it", "打开"), open, { kind: "quiet small" }),
  );
  return view;
}

/** The gap's wordings, to untick or reword. */
function wordings(gap, changed) {
  const free = gap.questions.filter((question) => !question.stored);
  const rows = free.map((question) => {
    const tick = h("input", {
      type: "checkbox",
      checked: !question.masked,
      "aria-label": t("Use this question", "使用这个问法"),
    });
    const input = h("input", {
      value: question.text,
      "aria-label": t("Question", "问题"),
      oninput: () => (tick.checked = true),
    });
    return { question, tick, input };
  });
  const views = rows.map(({ question, tick, input }) => [
    h("div", { class: "wording" }, tick, input),
    question.masked && h("small", {}, maskedHint()),
  ]);

  function request() {
    const ticked = rows.filter(({ tick, input }) => tick.checked && input.value.trim());
    if (!ticked.length) throw new Error(t("Tick at least one question.", "请至少勾选一个问法。"));
    const unticked = rows.filter((one) => !ticked.includes(one)).map(({ question }) => question);
    return {
      questions: ticked.map(({ input }) => input.value.trim()),
      question_ids: ticked.map(({ question }) => question.id),
      not_for: unticked.filter((question) => !question.masked).map((question) => question.text),
    };
  }

  const hint = t(
    "One that you untick stays on the list, and the entry is told not to answer it.",
    "未勾选的问法会留在列表中，并记为该条目的排除问法。",
  );
  const element = h(
    "fieldset",
    {},
    h("legend", {}, t("Questions that it answers", "它能回答的问法")),
    views,
    rows.length > 1 && h("small", {}, hint),
    gap.questions.filter((question) => question.stored).map((question) => ownedView(question, changed)),
  );
  return { element, request };
}

const listed = ({ entry }) => ({ id: entry.id, question: entry.questions[0], answer: entry.answers[0] });

/** `first` is ticked to begin with. It is looked up if it comes without its answer. */
export function entryPicker(first) {
  let chosen = first;
  let query = "";
  const option = (entry) => {
    const radio = h("input", {
      type: "radio",
      name: "entry",
      checked: entry.id === chosen?.id,
      onchange: () => (chosen = entry),
    });
    return choice([text(entry.question, "strong"), text(entry.answer, "muted clamp")], radio);
  };
  const list = loaded(async () => {
    const { entries } = await call("list_entries", { query, limit: 20 });
    const found = entries.map(listed);
    if (chosen && !chosen.answer) chosen = await latestEntry("faq", chosen.id).then((one) => one && listed(one));
    const shown = chosen ? [chosen, ...found.filter(({ id }) => id !== chosen.id)] : found;
    return shown.length ? shown.map(option) : h("small", {}, t("No entry matches", "没有匹配的条目"));
  });
  const oninput = debounced(() => ((query = search.querySelector("input").value.trim()), list.reload()));
  const search = searchBox(t("Search the FAQ", "搜索常见问题"), {
    oninput,
    maxLength: 200,
    "data-first": !first && "",
  });

  function request() {
    if (!chosen) throw new Error(t("Choose an entry.", "请选择一个条目。"));
    return { entry_id: chosen.id };
  }

  return {
    element: h("fieldset", {}, h("legend", {}, t("Entry", "条目")), search, h("div", { class: "picker" }, list)),
    request,
  };
}

function gapDialog(title, gap, target, changed) {
  const asked = wordings(gap, changed);
  async function onSubmit() {
    const { edit } = await call("answer_gap", { ...asked.request(), ...target.request() });
    reportEdits([edit], changed);
    changed();
  }
  return formDialog({ title, wide: true, body: [asked.element, target.element], submit: t("Save", "保存"), onSubmit });
}

function writeEntry(gap, changed) {
  const answer = h("textarea", { rows: 4, required: true, "data-first": "" });
  const target = { element: field(t("Answer", "答案"), answer), request: () => ({ answer: answer.value.trim() }) };
  return gapDialog(t("Write an answer", "补充答案"), gap, target, changed);
}

/** If the main question got a disliked answer, that answer is what needs mending. */
export function answerGap(gap, changed) {
  const [{ text: asked, entry }] = gap.questions;
  const writeNew = () => writeEntry(gap, changed);
  return answerQuestion(asked, entry && { bot: "faq", id: entry.id }, changed, writeNew);
}

export const addToEntry = (gap, entry, changed) =>
  gapDialog(t("Add to an entry", "归入已有条目"), gap, entryPicker(entry), changed);

export function dismissGap(gap, changed) {
  const option = (label, ids) => ({ label, ids, tick: h("input", { type: "checkbox", checked: true }) });
  const unseen = gap.question_ids.filter((id) => !gap.questions.some((question) => question.id === id));
  const options = gap.questions.map((question) => option(question.text, [question.id]));
  if (unseen.length) options.push(option(count(unseen.length, "more wording", "more wordings", "种其他问法"), unseen));

  async function onSubmit() {
    const question_ids = options.filter(({ tick }) => tick.checked).flatMap(({ ids }) => ids);
    if (!question_ids.length) throw new Error(t("Tick at least one question.", "请至少勾选一个问法。"));
    await call("dismiss_gap", { question_ids });
    offerUndo(t("Dismissed.", "已忽略。"), () => call("dismiss_gap", { question_ids, undo: true }), changed);
    changed();
  }

  const about = t(
    "The ticked ones move to Dismissed, even if they are asked again.",
    "勾选的问法会移到“已忽略”，再次被问到也不会回到列表。",
  );
  const choices = options.map(({ label, tick }) => choice(text(label), tick));
  const body = [text(about), h("div", { class: "stack tight" }, choices)];
  return formDialog({
    title: t("Dismiss these questions?", "忽略这些问题？"),
    body,
    submit: t("Dismiss", "忽略"),
    onSubmit,
  });
}
