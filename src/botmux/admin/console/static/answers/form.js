// The fields of one entry.

import { t } from "../language.js";
import { button, choice, field, row } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { cellOf } from "./merging.js";

export const BLANK = {
  id: "",
  questions: [],
  answers: [],
  category: "",
  other_columns: {},
  not_for: [],
  follow_ups: [],
  only_for: "",
  valid_from: "",
  valid_until: "",
  urgent: false,
};

export const isLimited = (entry) => Boolean(entry.only_for || entry.valid_from || entry.valid_until);

/** A box with one text a line. A text with a line break of its own keeps it, unless it is changed. */
function linesBox(texts, properties) {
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

function categoryBox(value, categories) {
  const input = h("input", { value, maxLength: 200, autocomplete: "off" });
  input.setAttribute("list", "categories");
  const options = categories.filter(({ name }) => name).map(({ name }) => h("option", { value: name }));
  return { input, element: [field(t("Category", "分类"), input), h("datalist", { id: "categories" }, options)] };
}

function otherColumns(cells, names) {
  const box = (value) => h("textarea", { value, rows: Math.min(4, value.split("\n").length) });
  const boxes = [...new Set([...names, ...Object.keys(cells)])].map((name) => [name, box(cellOf(cells, name))]);
  const element =
    boxes.length > 0 &&
    h(
      "details",
      { open: true },
      h("summary", {}, t("Your sheet's other columns. Customers never see them.", "表格中的其他列（客户看不到）")),
      h(
        "div",
        { class: "other-columns" },
        boxes.map(([name, one]) => field(name, one)),
      ),
    );
  const values = () => boxes.map(([name, one]) => [name, one.value.trim()]).filter(([, value]) => value);
  return { element, values: () => Object.fromEntries(values()) };
}

/** `sheet` has the `categories` and the `other_columns` that are in use. `read` gives the entry as it is typed. */
export function entryForm(bot, entry, sheet) {
  const questions = linesBox(entry.questions, { required: true });
  const answers = answerBoxes(bot, entry.answers, entry.questions.length > 0);
  const category = categoryBox(entry.category, sheet.categories);
  const others = otherColumns(entry.other_columns, sheet.other_columns);
  const [followUps, notFor] = [linesBox(entry.follow_ups), linesBox(entry.not_for)];
  const onlyFor = h("input", { value: entry.only_for, placeholder: "channel=app|web; region=eu" });
  const from = h("input", { value: entry.valid_from, placeholder: "2030-01-31 09:00" });
  const until = h("input", { value: entry.valid_until, placeholder: "2030-12-31" });
  const urgent = h("input", { type: "checkbox", checked: entry.urgent });

  const read = () => ({
    ...entry,
    questions: questions.lines(),
    answers: answers.values(),
    category: category.input.value.trim(),
    other_columns: others.values(),
    not_for: notFor.lines(),
    follow_ups: followUps.lines(),
    only_for: onlyFor.value,
    valid_from: from.value,
    valid_until: until.value,
    urgent: urgent.checked,
  });

  const more = h(
    "details",
    { open: Boolean(entry.follow_ups.length || entry.not_for.length || isLimited(entry)) },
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
        t("Not for", "排除问法"),
        notFor,
        t(
          "One a line: messages that look alike, and must not get this entry.",
          "每行一个：看似相近、但不应匹配本条目的问法。",
        ),
      ),
      field(
        t("Only for", "仅适用于"),
        onlyFor,
        t("Request metadata. Empty means everyone.", "按请求元数据限定，留空表示所有人。"),
      ),
      row(field(t("From", "生效时间"), from), field(t("Until", "截止时间"), until)),
      entry.id && h("small", {}, t("Id ", "编号 "), h("code", {}, entry.id)),
    ),
  );
  const hint = t("One a line. More wordings make it easier to find.", "每行一个。问法越多，越容易匹配。");
  const urgency = t(
    "Urgent: prefer it to routine advice (gas, fire, fraud)",
    "紧急：优先于常规解答（如燃气泄漏、火灾、诈骗）",
  );
  const elements = [
    field(t("Questions", "问题"), questions, hint),
    answers.element,
    category.element,
    bot === "faq" && choice(urgency, urgent),
    others.element,
    more,
  ];
  return { elements, read };
}
