// The form that adds, changes or deletes one entry.

import { call } from "../api.js";
import { t } from "../language.js";
import { button, choice, field, row } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toasts.js";
import { AUTHOR, offerUndo } from "./history.js";

/** A box with one text a line. A text with a line break of its own keeps it, unless it is changed. */
export function linesBox(texts, properties) {
  const originals = new Map(texts.map((one) => [one.replace(/\s*\n\s*/g, " "), one]));
  const box = h("textarea", {
    value: [...originals.keys()].join("\n"),
    rows: Math.min(8, Math.max(2, texts.length + 1)),
    ...properties,
  });
  box.lines = () =>
    box.value
      .split("\n")
      .map((line) => originals.get(line) ?? line.trim())
      .filter(Boolean);
  return box;
}

function answerBoxes(bot, answers, first) {
  const boxes = h("div", { class: "stack" });
  const isFaq = bot === "faq";
  const label = isFaq
    ? t("Add the answer in the other language", "添加另一种语言的答案")
    : t("Add another reply", "再添加一条回复");
  const more = button(label, () => add("").focus(), { kind: "quiet small", icon: "add" });

  function add(value) {
    const place = boxes.children.length;
    const box = h("textarea", { value, rows: isFaq ? 4 : 2, "data-first": first && !place && "" });
    const other = isFaq ? t("In the other language", "另一种语言") : t(`Reply ${place + 1}`, `回复 ${place + 1}`);
    boxes.append(field(place ? other : t("Answer", "答案"), box));
    more.hidden = isFaq && place > 0;
    return box;
  }

  (answers.length ? answers : [""]).forEach(add);
  const values = () => [...boxes.querySelectorAll("textarea")].map((box) => box.value.trim()).filter(Boolean);
  return { element: h("div", {}, boxes, more), values };
}

/** With no `version` the entry is a new one. `changed` is called after the edit, and after it is undone. */
export function editEntry(bot, given, changed = () => {}, version = "") {
  const entry = {
    id: "",
    questions: [],
    answers: [],
    follow_ups: [],
    only_for: "",
    valid_from: "",
    valid_until: "",
    urgent: false,
    ...given,
  };
  const questions = linesBox(entry.questions, { required: true });
  const answers = answerBoxes(bot, entry.answers, entry.questions.length > 0);
  const followUps = linesBox(entry.follow_ups);
  const onlyFor = h("input", { value: entry.only_for, placeholder: "channel=app|web; region=eu" });
  const from = h("input", { value: entry.valid_from, placeholder: "2030-01-31 09:00" });
  const until = h("input", { value: entry.valid_until, placeholder: "2030-12-31" });
  const urgent = h("input", { type: "checkbox", checked: entry.urgent });

  async function onSubmit() {
    const limits = { only_for: onlyFor.value, valid_from: from.value, valid_until: until.value };
    const typed = {
      ...entry,
      questions: questions.lines(),
      answers: answers.values(),
      follow_ups: followUps.lines(),
      urgent: urgent.checked,
      ...limits,
    };
    if (!typed.answers.length) throw new Error(t("Write an answer.", "请填写答案。"));
    const request = { bot, entry: typed, author: AUTHOR };
    const { edit, warnings } = await (version
      ? call("change_entry", { ...request, version })
      : call("add_entry", request));
    if (warnings.length) toast(warnings.join("\n"), { tone: "warn" });
    if (edit) offerUndo(t("Saved. It is live now.", "已保存并生效。"), edit, changed);
    changed();
  }

  async function remove() {
    const { edit } = await call("delete_entry", { bot, id: entry.id, version, author: AUTHOR });
    offerUndo(t("The entry is deleted.", "条目已删除。"), edit, changed);
    changed();
  }

  const more = h(
    "details",
    { open: Boolean(entry.follow_ups.length || entry.only_for || entry.valid_from || entry.valid_until) },
    h("summary", {}, t("Follow-up buttons and limits", "后续按钮与适用范围")),
    h(
      "div",
      { class: "stack" },
      field(
        t("Follow-up buttons", "后续按钮"),
        followUps,
        t("One a line: a question, or an entry's id.", "每行一个：问题或条目编号。"),
      ),
      field(
        t("Only for", "仅适用于"),
        onlyFor,
        t("Request metadata. Empty means everyone.", "按请求元数据限定，留空表示所有人。"),
      ),
      row(field(t("From", "生效时间"), from), field(t("Until", "截止时间"), until)),
    ),
  );
  const hint = t("One a line. More wordings make it easier to find.", "每行一个。问法越多，越容易匹配。");
  const urgency = t(
    "Urgent: prefer it to routine advice (gas, fire, fraud)",
    "紧急：优先于常规解答（如燃气泄漏、火灾、诈骗）",
  );
  return formDialog({
    title: version ? t("Edit entry", "编辑条目") : t("New entry", "新建条目"),
    wide: true,
    body: [
      field(t("Questions", "问题"), questions, hint),
      answers.element,
      bot === "faq" && choice(urgency, urgent),
      more,
      version && h("small", {}, t("Id ", "编号 "), h("code", {}, entry.id)),
    ],
    submit: t("Save", "保存"),
    onSubmit,
    extra: version && { label: t("Delete", "删除"), action: remove },
  });
}

/** It is read afresh, since a list may be older than someone else's edit. */
export async function openEntry(bot, id, changed) {
  const { served } = await call("get_entry", { bot, id });
  editEntry(bot, served.entry, changed, served.version);
}
