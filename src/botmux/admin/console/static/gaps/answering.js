// The forms that answer a gap: with a new entry, or with one that is there.

import { call } from "../api.js";
import { t } from "../language.js";
import { choice, field, linkButton, searchBox } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { debounced, h, text } from "../ui/dom.js";
import { loaded } from "../ui/states.js";
import { toast } from "../ui/toasts.js";

export const maskedHint = () =>
  t("The log hid a personal detail in this one. Reword it to use it.", "日志隐去了其中的个人信息，改写后才能使用。");

export const learned = () =>
  toast(t("Saved. It is live now.", "已保存并生效。"), {
    action: linkButton(t("History", "编辑历史"), "#/answers/history", "small"),
  });

/** The gap's wordings, to untick or reword. One that is unticked stays on the list of gaps, unless it is masked. */
function wordings(gap) {
  const rows = gap.questions.map((question) => {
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
    const questions = rows
      .filter(({ tick }) => tick.checked)
      .map(({ input }) => input.value.trim())
      .filter(Boolean);
    if (!questions.length) throw new Error(t("Tick at least one question.", "请至少勾选一个问法。"));
    const left = new Set(
      rows.filter(({ question, tick }) => !tick.checked && !question.masked).map(({ question }) => question.id),
    );
    return { questions, question_ids: gap.question_ids.filter((id) => !left.has(id)) };
  }

  return {
    element: h("fieldset", {}, h("legend", {}, t("Questions that it answers", "它能回答的问法")), views),
    request,
  };
}

function entryPicker(first) {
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
    const found = entries.map(({ entry }) => ({
      id: entry.id,
      question: entry.questions[0],
      answer: entry.answers[0],
    }));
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
  const asked = wordings(gap);
  async function onSubmit() {
    await call("answer_gap", { ...asked.request(), ...target.request() });
    learned();
    changed();
  }
  return formDialog({ title, wide: true, body: [asked.element, target.element], submit: t("Save", "保存"), onSubmit });
}

export function answerGap(gap, changed) {
  const answer = h("textarea", { rows: 4, required: true, "data-first": "" });
  const target = { element: field(t("Answer", "答案"), answer), request: () => ({ answer: answer.value.trim() }) };
  return gapDialog(t("Write an answer", "补充答案"), gap, target, changed);
}

export const addToEntry = (gap, entry, changed) =>
  gapDialog(t("Add to an entry", "归入已有条目"), gap, entryPicker(entry), changed);
