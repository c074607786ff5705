// One page of a sheet's rows, each cell a box to type in.

import { cellOf } from "../answers/merging.js";
import { t } from "../language.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { changeOf, changesIn, dropRows, keep, setCell } from "./changes.js";

// A column's width, in Latin letters.
const [NARROWEST, WIDEST] = [9, 34];
const widthOf = (text) => Math.max(...text.split("\n").map((line) => line.replace(/[^\x00-\u2e7f]/g, "xx").length));

/** As in a spreadsheet: Enter and the arrows move along a column, and Alt+Enter breaks the line. */
function onkeydown(event) {
  const box = event.target;
  if (event.isComposing || !box.matches("textarea")) return;
  if (event.key === "Enter" && event.altKey) {
    event.preventDefault();
    box.setRangeText("\n", box.selectionStart, box.selectionEnd, "end");
    return void box.dispatchEvent(new Event("input"));
  }
  const arrows = box.value.includes("\n") ? {} : { ArrowDown: 1, ArrowUp: -1 };
  const step = { ...arrows, Enter: event.shiftKey ? -1 : 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const [cell, line] = [box.closest("td"), box.closest("tr")];
  const next = line.parentElement.rows[line.sectionRowIndex + step]?.cells[cell.cellIndex].firstChild;
  next?.focus();
  next?.select();
}

function cellView(sheet, column, change, row, changed) {
  const { name } = column;
  const computed = row ? row.computed.includes(name) : column.computed;
  const saved = cellOf(row?.cells ?? {}, name);
  const rowName = row ? cellOf(row.cells, sheet.subject) : t("the new row", "新行");

  function mark() {
    const isChanged = Object.hasOwn(change.cells, name);
    box.rows = box.value.split("\n").length;
    box.classList.toggle("changed", isChanged);
    const was = isChanged && saved ? t(`It was: ${saved}`, `原为：${saved}`) : "";
    box.title = computed ? t("A formula. The preview shows its new result.", "公式，预览时会重新计算。") : was;
  }

  const box = h("textarea", {
    value: Object.hasOwn(change.cells, name) ? change.cells[name] : saved,
    class: computed && "computed",
    readOnly: computed || !sheet.writable || Boolean(change.remove),
    placeholder: computed && "ƒ",
    maxLength: 32_000,
    spellcheck: false,
    "aria-label": t(`${name} of ${rowName}`, `${rowName}的${name}`),
    oninput: () => (setCell(change, name, box.value.trim(), row), mark(), changed()),
  });
  mark();
  return h("td", {}, box);
}

function rowView(sheet, change, row, changed) {
  function toggle() {
    if (row) keep(Object.assign(change, { remove: !change.remove }));
    else dropRows([change]);
    const next = row ? [rowView(sheet, change, row, changed)] : [];
    line.replaceWith(...next);
    next[0]?.querySelector("button").focus();
    changed();
  }

  const name = row ? cellOf(row.cells, sheet.subject) : t("the new row", "新行");
  const [label, icon] = change.remove
    ? [t(`Keep ${name}`, `保留${name}`), "undo"]
    : [t(`Remove ${name}`, `删除${name}`), "trash"];
  const line = h(
    "tr",
    { class: change.remove ? "removed" : "" },
    h(
      "th",
      { scope: "row" },
      sheet.writable && button(label, toggle, { kind: "quiet small", icon, bare: true }),
      row?.number ?? "+",
    ),
    sheet.columns.map((column) => cellView(sheet, column, change, row, changed)),
  );
  return line;
}

/** New rows stand first, so that they are at hand on every page. `changed` is called after each keystroke. */
export function grid(sheet, changed) {
  function header({ name, published }) {
    const widest = Math.max(NARROWEST, widthOf(name), ...sheet.rows.map((row) => widthOf(cellOf(row.cells, name))));
    const note = !published && h("small", {}, t("Not published", "不发布"));
    return h("th", { scope: "col", style: { "min-width": `${Math.min(widest, WIDEST) + 3}ch` } }, name, note);
  }

  const added = changesIn(sheet).filter((change) => !change.before);
  return h(
    "div",
    { class: "grid", onkeydown },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, h("th", { scope: "col" }, t("Row", "行")), sheet.columns.map(header))),
      h(
        "tbody",
        {},
        added.toReversed().map((change) => rowView(sheet, change, null, changed)),
        sheet.rows.map((row) => rowView(sheet, changeOf(sheet, row), row, changed)),
      ),
    ),
  );
}
