// The FAQ and chit-chat as they are served: search, edit, history and clashes.

import { call, may } from "../api.js";
import { count, number, t } from "../language.js";
import { botName } from "../names.js";
import { badge, button, choice, heading, linkButton, pager, row, searchBox, select, tabs } from "../ui/controls.js";
import { debounced, fill, h, text } from "../ui/dom.js";
import { empty, loaded } from "../ui/states.js";
import { decoded, save } from "../ui/transfer.js";
import { clashes } from "./clashes.js";
import { editEntry, openEntry } from "./editor.js";
import { history } from "./history.js";
import { cellOf } from "./merging.js";

const PAGE = 50;

function entryView(bot, { entry, edited, clashes: clashing }, columns, reload) {
  const others = entry.questions.length - 1;
  const cells = columns
    .filter((name) => cellOf(entry.other_columns, name))
    .map((name) => `${name}${t(": ", "：")}${entry.other_columns[name].replaceAll("\n", " ")}`);
  return h(
    "li",
    {},
    button(
      [
        h(
          "div",
          { class: "spread" },
          text(entry.questions[0], "strong"),
          row(
            entry.category && badge(entry.category),
            clashing && badge(t("Clash", "有冲突"), "bad"),
            edited && badge(t("Edited", "已编辑"), "accent"),
            entry.urgent && badge(t("Urgent", "紧急"), "warn"),
            entry.only_for && badge(entry.only_for, "info"),
            (entry.valid_from || entry.valid_until) && badge(`${entry.valid_from} – ${entry.valid_until}`, "info"),
            others > 0 && h("small", {}, `+${count(others, "wording", "wordings", "种问法")}`),
          ),
        ),
        text(entry.answers.join("\n"), "muted clamp"),
        cells.length > 0 && h("small", { class: "text clamp" }, cells.join("  ·  ")),
      ],
      () => openEntry(bot, entry.id, reload),
      { kind: "entry" },
    ),
  );
}

function entries(bot) {
  const asked = { bot, query: "", only_edited: false, offset: 0, limit: PAGE };
  const ask = (changes) => (Object.assign(asked, { offset: 0 }, changes), list.reload());
  const add = () =>
    void editEntry(bot, { questions: asked.query ? [asked.query] : [], category: asked.category ?? "" }, list.reload);
  const filter = h("div", { class: "row" });
  let listed = "";

  /** Only when they change, so that it keeps the focus. An option's value is a place, since a name may be empty. */
  function drawCategories(categories) {
    if (listed === (listed = JSON.stringify(categories))) return;
    const label = ({ name, entries: many }) => `${name || t("No category", "未分类")} (${number(many)})`;
    const options = [[-1, t("All categories", "全部分类")], ...categories.map((one, at) => [at, label(one)])];
    const chosen = categories.findIndex(({ name }) => name === asked.category);
    const choose = (at) => ask({ category: categories[at]?.name });
    fill(filter, categories.some(({ name }) => name) && select(t("Category", "分类"), options, chosen, choose));
  }

  async function draw() {
    const { entries: found, total, categories, other_columns } = await call("list_entries", asked);
    if (asked.category !== undefined && !categories.some(({ name }) => name === asked.category))
      return ((asked.category = undefined), draw());
    drawCategories(categories);
    if (!found.length && total) return ((asked.offset = PAGE * Math.floor((total - 1) / PAGE)), draw());
    if (!total && (asked.query || asked.only_edited)) {
      return empty("search", t("No entry matches", "没有匹配的条目"), t("Try fewer words.", "请减少关键词再试。"));
    }
    if (!total) {
      const about = t(
        "Write the first one, or upload a spreadsheet of questions and answers.",
        "新建一条，或上传一份问答表格。",
      );
      return empty(
        "answers",
        t("No entries yet", "还没有条目"),
        about,
        may("create_draft") && linkButton(t("Upload a spreadsheet", "上传表格"), "#/publish"),
      );
    }
    return [
      h("small", { role: "status" }, count(total, "entry", "entries", "个条目")),
      h(
        "ul",
        { class: "card list" },
        found.map((served) => entryView(bot, served, other_columns, list.reload)),
      ),
      pager(asked.offset, PAGE, total, (offset) => ask({ offset })),
    ];
  }

  async function download() {
    const exported = (format) => call("export_entries", { bot, format });
    // An answer may be longer than a cell of Excel holds.
    const { name, data } = await exported("xlsx").catch(() => exported("csv"));
    save(decoded(name, data));
  }

  const list = loaded(draw);
  const oninput = debounced(() => ask({ query: search.querySelector("input").value.trim() }));
  const search = searchBox(t("Search questions and answers", "搜索问题和答案"), {
    oninput,
    maxLength: 200,
    "data-first": "",
  });
  const onlyEdited = h("input", { type: "checkbox", onchange: () => ask({ only_edited: onlyEdited.checked }) });
  return [
    clashes(list.reload),
    row(
      search,
      filter,
      choice(t("Edited only", "只看已编辑"), onlyEdited),
      may("export_entries") && button(t("Export", "导出"), download, { icon: "download" }),
      may("add_entry") && button(t("New entry", "新建条目"), add, { kind: "primary", icon: "add" }),
    ),
    list,
  ];
}

export function answersPage({ title, tab }) {
  const sections = [
    ["faq", botName("faq")],
    ["chitchat", botName("chitchat")],
    ["history", t("History", "编辑历史")],
  ];
  const current = sections.some(([name]) => name === tab) ? tab : "faq";
  return h(
    "div",
    { class: "page" },
    heading(title, t("An edit is live within a second, and can be undone.", "编辑在一秒内生效，并且可以撤销。")),
    tabs("answers", sections, current),
    current === "history" ? history() : entries(current),
  );
}
