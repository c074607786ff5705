// The dialog that adds, changes or deletes one entry. It never overwrites what its user has not seen.

import { call, may } from "../api.js";
import { t } from "../language.js";
import { button, row } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { bothVersions } from "../ui/differences.js";
import { fill, h, text } from "../ui/dom.js";
import { notice } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { BLANK, entryForm, isLimited } from "./form.js";
import { entryDifference, offerUndo, reportEdits } from "./history.js";
import { merged } from "./merging.js";

const REFUSALS = ["FAILED_PRECONDITION", "NOT_FOUND"];
let opening = false;
const yesOrNo = (value) => (value ? t("Yes", "是") : t("No", "否"));
const shown = (value) => (typeof value === "boolean" ? yesOrNo(value) : [value].flat().join("\n"));

/** The served entries that have this very question. */
const entriesWith = async (bot, question) => (await call("list_entries", { bot, question })).entries;

/** Null if it has been deleted. */
export async function latestEntry(bot, id) {
  try {
    return (await call("get_entry", { bot, id })).served;
  } catch (error) {
    if (error.code === "NOT_FOUND") return null;
    throw error;
  }
}

/**
 * With no `version` the entry is a new one. `changed` is called after the edit, and after it is undone.
 * `typed` is a change to `given` that was refused elsewhere, and `intro` stands above the fields.
 */
export async function editEntry(bot, given, changed = () => {}, version = "", { typed, intro } = {}) {
  if (opening) return false; // A double click.
  opening = true;
  // The form works without them, and saving reports a server that is down.
  const sheet = await call("list_entries", { bot, limit: 1 }).catch(() => ({ categories: [], other_columns: [] }));
  opening = false;
  const [news, fields] = [h("div", { class: "stack" }, intro), h("div", { class: "stack" })];
  let base = version ? { ...BLANK, ...given } : BLANK;
  let form;

  function draw(entry) {
    form = entryForm(bot, entry, sheet);
    fill(fields, form.elements);
  }

  function tell(title, ...children) {
    fill(news, notice("warn", title, children));
    news.scrollIntoView({ block: "nearest" });
  }

  function conflictView({ label, mine, theirs, put }) {
    function useTheirs() {
      const entry = form.read();
      put(entry, theirs);
      draw(entry);
      view.remove();
    }
    const use = button(t("Use theirs", "采用对方的"), useTheirs, { kind: "small" });
    const view = h("div", { class: "stack tight" }, bothVersions(label, shown(theirs), shown(mine)), row(use));
    return view;
  }

  /** Takes a newer version into the form. Gives whether that needs no choice. */
  function catchUp(latest, title = t("Someone else has changed this too", "其他人也修改了这个条目")) {
    if (!latest) {
      [base, version] = [BLANK, ""];
      tell(
        t("Someone has deleted this entry", "这个条目已被其他人删除"),
        text(t("Save adds it again.", "再次保存会重新添加。")),
      );
      return false;
    }
    const { entry, conflicts } = merged(base, form.read(), latest.entry);
    [base, version] = [latest.entry, latest.version];
    draw(entry);
    const advice = t(
      "The form has yours, with their other changes. Save replaces theirs.",
      "下方是你的内容，并已合并对方的其他改动。再次保存会替换对方的内容。",
    );
    if (conflicts.length) tell(title, conflicts.map(conflictView), text(advice));
    return !conflicts.length;
  }

  /** After a refusal: whether the form has taken in the reason, and can be sent again as it is. */
  async function recover(error, entry) {
    if (!REFUSALS.includes(error.code)) throw error;
    if (version) {
      const latest = await latestEntry(bot, base.id);
      if (latest?.version === version) throw error;
      return catchUp(latest);
    }
    const twins = isLimited(entry) ? [] : await entriesWith(bot, entry.questions[0]);
    const twin = twins.find((one) => !isLimited(one.entry));
    if (!twin) throw error;
    return catchUp(twin, t("This question already has an answer", "这个问题已经有答案了"));
  }

  async function onSubmit() {
    const entry = form.read();
    if (!entry.answers.length) throw new Error(t("Write an answer.", "请填写答案。"));
    let saved;
    try {
      const request = { bot, entry, exclusive: true };
      saved = await (version
        ? call("change_entry", { ...request, version, clears: true })
        : call("add_entry", request));
    } catch (error) {
      if (await recover(error, entry)) return onSubmit();
      throw new Error(t("Not saved yet. See above.", "尚未保存，请查看上方说明。"));
    }
    if (saved.warnings.length) toast(saved.warnings.join("\n"), { tone: "warn" });
    reportEdits(saved.edit ? [saved.edit] : [], changed);
    changed();
  }

  async function remove() {
    const [seen, latest] = [base, version && (await latestEntry(bot, base.id))];
    if (latest && latest.version !== version) {
      catchUp(latest);
      tell(t("Someone else has changed this", "其他人刚修改了这个条目"), entryDifference(seen, latest.entry));
      throw new Error(
        t("Not deleted. Press Delete again if you still mean to.", "尚未删除。如仍要删除，请再点一次“删除”。"),
      );
    }
    if (latest) {
      const { edit } = await call("delete_entry", { bot, id: base.id, version });
      offerUndo(t("The entry is deleted.", "条目已删除。"), [edit], changed);
    }
    changed();
  }

  draw({ ...BLANK, ...given, ...typed });
  if (typed) catchUp(await latestEntry(bot, base.id));
  if (!may("change_entry")) {
    const body = h("fieldset", { disabled: true }, fields);
    return formDialog({ title: t("Entry", "条目"), wide: true, body, submit: t("Close", "关闭"), onSubmit() {} });
  }
  return formDialog({
    title: version ? t("Edit entry", "编辑条目") : t("New entry", "新建条目"),
    wide: true,
    body: [news, fields],
    submit: t("Save", "保存"),
    onSubmit,
    extra: version && { label: t("Delete", "删除"), action: remove },
    unsaved: Boolean(typed),
  });
}

/** It is read afresh, since a list may be older than someone else's edit. */
export async function openEntry(bot, id, changed) {
  const { served } = await call("get_entry", { bot, id });
  editEntry(bot, served.entry, changed, served.version);
}

/**
 * Opens whatever answers a question: the entry that has it, the entry that `gave` it an answer, or else a new one.
 * `writeNew` is for that last case.
 */
export async function answerQuestion(question, gave, changed, writeNew) {
  for (const bot of ["faq", "chitchat"]) {
    const owners = await entriesWith(bot, question);
    const owner = owners.find(({ entry }) => entry.id === gave?.id) ?? owners.find(({ entry }) => !isLimited(entry));
    if (owner) return void editEntry(bot, owner.entry, changed, owner.version);
  }
  const served = gave?.bot === "faq" && (await latestEntry("faq", gave.id));
  if (!served) return void writeNew();
  const other = () => (intro.closest("dialog").close(), void writeNew());
  const intro = notice(
    "info",
    t(`This entry answered “${question}”`, `“${question}”的回答来自这个条目`),
    text(
      t(
        "Change its answer below, or leave it if it is about something else.",
        "可以在下方修改答案；如果它说的是另一件事，请另建条目。",
      ),
    ),
    row(button(t("Write a new entry instead", "改为新建条目"), other, { kind: "small" })),
  );
  editEntry("faq", served.entry, changed, served.version, { intro });
}
