// Changes to rows as the Publish page lists them, and those that conflict with someone else's.

import { cellOf } from "../answers/merging.js";
import { count, t } from "../language.js";
import { badge, button, linkButton, row } from "../ui/controls.js";
import { bothVersions, difference } from "../ui/differences.js";
import { h, text } from "../ui/dom.js";
import { notice } from "../ui/states.js";
import { dropRows, nameOf, storeRows } from "./changes.js";

const OPEN_UP_TO = 5;

function changeView(change) {
  const lines = (cells) =>
    Object.keys(change.cells)
      .filter((column) => cellOf(cells, column))
      .map((column) => `${column}${t(": ", "：")}${cells[column]}`)
      .join("\n");
  return h(
    "li",
    { class: "item" },
    row(
      text(nameOf(change), "strong"),
      change.remove && badge(t("To be removed", "将移除"), "bad"),
      !change.before && badge(t("New", "新增"), "good"),
    ),
    !change.remove && difference(lines(change.before?.cells ?? {}), lines(change.cells)),
  );
}

/** An item for each file. */
export const changedRows = (changes) =>
  [...Map.groupBy(changes, (change) => change.file)].map(([file, rows]) =>
    h(
      "li",
      { class: "stack tight" },
      h(
        "div",
        { class: "spread" },
        text(file, "strong"),
        linkButton(t("Back to the sheet", "返回表格"), "#/sheets", "small"),
      ),
      h(
        "details",
        { open: rows.length <= OPEN_UP_TO },
        h("summary", {}, count(rows.length, "row changed", "rows changed", "行有改动")),
        h("ul", { class: "list boxed" }, rows.map(changeView)),
      ),
    ),
  );

function conflictView(change, { now, columns }, settled) {
  function keepMine() {
    if (now) change.before = now;
    else {
      const typed = Object.entries(change.before.cells).filter(([column]) => !change.before.computed.includes(column));
      Object.assign(change, { cells: { ...Object.fromEntries(typed), ...change.cells }, before: undefined });
    }
    storeRows();
    settled(view);
  }

  function useTheirs() {
    if (!now || !change.before || change.remove) dropRows([change]);
    change.cells = Object.fromEntries(Object.entries(change.cells).filter(([column]) => !columns.includes(column)));
    storeRows();
    settled(view);
  }

  const mine = (column) => (change.remove ? t("(row removed)", "（删除此行）") : cellOf(change.cells, column));
  const view = h(
    "li",
    { class: "item" },
    text(nameOf(change), "strong"),
    now
      ? columns.map((column) => bothVersions(column, cellOf(now.cells, column), mine(column)))
      : text(
          t(
            "They removed or renamed this row. Keeping yours adds it again.",
            "对方删除或重命名了这一行。保留你的修改会重新添加它。",
          ),
        ),
    row(
      button(t("Keep mine", "保留我的"), keepMine, { kind: "small" }),
      button(t("Use theirs", "采用对方的"), useTheirs, { kind: "small" }),
    ),
  );
  return view;
}

/** `sent` are the changes that the draft was made from. `done` is called once each conflict is settled. */
export function rowConflicts(conflicts, sent, done) {
  const settled = (view) => (view.remove(), list.children.length || void done());
  const list = h(
    "ul",
    { class: "card list" },
    conflicts.map((conflict) => conflictView(sent[conflict.index], conflict, settled)),
  );
  return notice("warn", t("Someone else has changed these rows meanwhile", "这些行在此期间被其他人修改过"), list);
}
