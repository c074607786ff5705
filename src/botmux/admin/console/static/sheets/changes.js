// The changes to rows that are not published yet. They outlive a reload. Each is a RowChange, with the column that
// is its `subject`, and the `draft` that is publishing it, if any.

import { cellOf } from "../answers/merging.js";

const STORED = "botmux.rows";

export const rowChanges = JSON.parse(sessionStorage.getItem(STORED)) ?? [];

export const isEffective = ({ cells, remove }) => remove || Object.keys(cells).length > 0;
/** What the row is called: as it was, or as it was typed if it is new. */
export const nameOf = (change) => cellOf(change.before?.cells ?? change.cells, change.subject);

/** Call it after each change. A new row stays while it is empty. */
export function storeRows() {
  rowChanges.splice(0, Infinity, ...rowChanges.filter((change) => !change.before || isEffective(change)));
  sessionStorage.setItem(STORED, JSON.stringify(rowChanges));
}

export function dropRows(dropped = [...rowChanges]) {
  rowChanges.splice(0, Infinity, ...rowChanges.filter((change) => !dropped.includes(change)));
  storeRows();
}

export function keep(change) {
  delete change.draft;
  if (!rowChanges.includes(change)) rowChanges.push(change);
  storeRows();
}

export const changesIn = ({ file, worksheet }) =>
  rowChanges.filter((change) => change.file === file && change.worksheet === worksheet);

export const newChange = ({ file, worksheet, subject }, before) => ({ file, worksheet, subject, before, cells: {} });

/** The row's change, or an empty one. It is found by name if someone has moved the row. */
export function changeOf(sheet, row) {
  const name = cellOf(row.cells, sheet.subject);
  const named = changesIn(sheet).filter((change) => change.before && nameOf(change) === name);
  const isAlone = sheet.rows.filter((other) => cellOf(other.cells, sheet.subject) === name).length === 1;
  const moved = (change) => isAlone && Object.entries(row.cells).every(([c, text]) => change.before.cells[c] === text);
  return named.find((change) => change.before.number === row.number) ?? named.find(moved) ?? newChange(sheet, row);
}

/** `row` is what the grid shows, which may be newer than the row that the change began from. */
export function setCell(change, column, text, row) {
  const { [column]: earlier, ...others } = change.cells;
  const shown = cellOf(row?.cells ?? {}, column);
  if (row && !Object.hasOwn(change.cells, column)) change.before.cells = { ...change.before.cells, [column]: shown };
  change.cells = text === shown ? others : { ...change.cells, [column]: text };
  keep(change);
}

export const asRequest = ({ subject, draft, ...change }) => change;
