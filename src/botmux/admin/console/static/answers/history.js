// Past edits, and taking one back.

import { call, may } from "../api.js";
import { t } from "../language.js";
import { botName, personName } from "../names.js";
import { badge, button, pager, row, when } from "../ui/controls.js";
import { difference } from "../ui/differences.js";
import { h, text } from "../ui/dom.js";
import { empty, loaded } from "../ui/states.js";
import { toast } from "../ui/toasts.js";

const PAGE = 30;

function undoButton(action, changed) {
  async function undo() {
    await action();
    toast(t("Undone.", "已撤销。"));
    await changed();
  }
  return button(t("Undo", "撤销"), undo, { kind: "small", icon: "undo" });
}

async function undoEdits(edits) {
  for (const { number } of edits.toReversed()) await call("undo_edit", { number });
}

/** `what` is a list of edits, or else a function that undoes. */
export const offerUndo = (message, what, changed) =>
  toast(message, { action: undoButton(Array.isArray(what) ? () => undoEdits(what) : what, changed) });

/** Says "saved" only if something was. */
export const reportEdits = (edits, changed) =>
  edits.length
    ? offerUndo(t("Saved. It is live now.", "已保存并生效。"), edits, changed)
    : toast(t("Nothing was changed.", "没有任何改动。"), { tone: "plain" });

function linesOf(entry) {
  if (!entry) return [];
  const parts = [
    [t("Q: ", "问："), entry.questions],
    [t("A: ", "答："), entry.answers],
    [t("Category: ", "分类："), [entry.category]],
    ...Object.entries(entry.other_columns).map(([name, value]) => [name + t(": ", "："), [value]]),
    [t("Not for: ", "排除问法："), entry.not_for],
    [t("Follow-up: ", "后续按钮："), entry.follow_ups],
    [t("Only for: ", "仅适用于："), [entry.only_for]],
    [t("From: ", "生效时间："), [entry.valid_from]],
    [t("Until: ", "截止时间："), [entry.valid_until]],
    ["", [entry.urgent && t("Urgent", "紧急")]],
  ];
  return parts.flatMap(([label, values]) => values.filter(Boolean).map((value) => label + value));
}

/** Either may be absent. */
export function entryDifference(before, after) {
  const [old, fresh] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const only = (these, others) => [...these].filter((line) => !others.has(line)).join("\n");
  return difference(only(old, fresh), only(fresh, old));
}

function kindOf({ before, after, undoes, follows_file }) {
  if (undoes) return badge(t(`Undid #${undoes}`, `撤销了 #${undoes}`));
  if (follows_file) return badge(t("Back to the file", "恢复为文件内容"));
  if (!before) return badge(t("Added", "新增"), "good");
  return after ? badge(t("Changed", "修改"), "accent") : badge(t("Deleted", "删除"), "bad");
}

export function history() {
  let offset = 0;
  const editView = (edit, isUndone) =>
    h(
      "li",
      { class: "item" },
      h(
        "div",
        { class: "spread" },
        row(kindOf(edit), text((edit.after ?? edit.before)?.questions[0] ?? edit.id, "strong")),
        isUndone && badge(t("Undone", "已撤销")),
        !isUndone && may("undo_edit") && undoButton(() => undoEdits([edit]), list.reload),
      ),
      entryDifference(edit.before, edit.after),
      h(
        "small",
        {},
        [`#${edit.number}`, botName(edit.bot), edit.author && personName(edit.author)].filter(Boolean).join(" · "),
        " · ",
        when(edit.time),
      ),
    );
  const list = loaded(async () => {
    const { edits, total, undone } = await call("list_edits", { offset, limit: PAGE });
    if (!total) {
      return empty(
        "undo",
        t("No edits yet", "还没有编辑记录"),
        t("Every edit is listed here, and can be undone.", "每次编辑都会列在这里，并且可以撤销。"),
      );
    }
    return [
      h(
        "ul",
        { class: "card list" },
        edits.map((edit) => editView(edit, undone.includes(edit.number))),
      ),
      pager(offset, PAGE, total, (to) => ((offset = to), list.reload())),
    ];
  });
  return list;
}
