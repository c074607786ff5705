// Changes that users' feedback speaks for. None is made until an operator accepts it.

import { editEntry, latestEntry } from "../answers/editor.js";
import { offerUndo, reportEdits } from "../answers/history.js";
import { call, may } from "../api.js";
import { number, t } from "../language.js";
import { withMasks } from "../names.js";
import { badge, button, field, row, when } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { h, text } from "../ui/dom.js";
import { empty, loaded } from "../ui/states.js";
import { maskedHint } from "./answering.js";

const LISTED = 100;
const kinds = () => ({
  SUGGESTION_KIND_ADD_QUESTION: [t("Add this wording", "添加这个问法"), "good"],
  SUGGESTION_KIND_REMOVE_QUESTION: [t("Remove this wording", "移除这个问法"), "bad"],
  SUGGESTION_KIND_REVISE_ANSWER: [t("Revise the answer", "修改答案"), "warn"],
});

function suggestionView(suggestion, days, reload) {
  const { id, kind, entry, question } = suggestion;
  const revises = kind === "SUGGESTION_KIND_REVISE_ANSWER";
  const needsText = revises || (kind === "SUGGESTION_KIND_ADD_QUESTION" && question.masked);

  async function accept(wording = "", version = "") {
    const { edits } = await call("accept_suggestions", { suggestions: [{ id, text: wording, version }], days });
    reportEdits(edits, reload);
    await reload();
  }

  async function dismiss() {
    await call("dismiss_suggestions", { ids: [id] });
    offerUndo(t("Dismissed.", "已忽略。"), () => call("dismiss_suggestions", { ids: [id], undo: true }), reload);
    await reload();
  }

  function ask(label, value, hint, onSubmit) {
    const box = h("textarea", { value, rows: 4, required: true });
    const [title, body] = [kinds()[kind][0], field(label, box, hint)];
    formDialog({ title, wide: true, body, submit: t("Save", "保存"), onSubmit: () => onSubmit(box.value.trim()) });
  }

  /** If someone else has changed the entry, the editor takes over, and shows both versions. */
  async function revise() {
    const { served } = await call("get_entry", { id: entry.id });
    const seen = served.entry;
    if (!seen.answers.includes(entry.answer)) return void editEntry("faq", seen, reload, served.version);
    ask(t("Answer", "答案"), entry.answer, entry.question, async (answer) => {
      if (answer === entry.answer) throw new Error(t("This is the answer that it has.", "答案没有改动。"));
      await accept(answer, served.version).catch(async (error) => {
        if ((await latestEntry("faq", entry.id))?.version === served.version) throw error;
        const typed = { answers: seen.answers.map((one) => (one === entry.answer ? answer : one)) };
        editEntry("faq", seen, reload, served.version, { typed });
      });
    });
  }

  const rewrite = revises ? revise : () => ask(t("Question", "问题"), question.text, maskedHint(), accept);
  const evidence = [
    [suggestion.picked, t("picked it", "人选择")],
    [suggestion.liked, t("liked it", "人好评")],
    [suggestion.disliked, t("disliked it", "人差评")],
    [suggestion.against, t("against", "人意见相反")],
  ];
  return h(
    "li",
    { class: "item" },
    row(badge(...kinds()[kind]), text(withMasks(question.text), "strong")),
    h(
      "div",
      { class: "nearest" },
      h(
        "div",
        {},
        h("small", {}, t("Entry", "条目")),
        text(entry.question, "strong"),
        text(entry.answer, "muted clamp"),
      ),
    ),
    row(
      may("accept_suggestions") && [
        button(needsText ? t("Rewrite", "改写") : t("Accept", "采纳"), needsText ? rewrite : accept, {
          kind: "primary small",
        }),
        button(t("Dismiss", "忽略"), dismiss, { kind: "quiet small" }),
      ],
      h(
        "small",
        {},
        evidence.map(([times, label]) => times > 0 && `${number(times)} ${label} · `),
        when(suggestion.last_asked),
      ),
    ),
  );
}

/** `period` gives the number of days to look back. */
export function suggestions(period) {
  const list = loaded(async () => {
    const days = period();
    const { suggestions: found, total } = await call("list_suggestions", { days, limit: LISTED });
    list.reloadIn(total ? 15 : 2);
    if (!total) {
      const about = t(
        "Thumbs and picks from “did you mean” become suggestions. Nothing changes until you accept one.",
        "用户的评价和选择会变成改进建议。在你采纳之前，不会有任何改动。",
      );
      return empty("up", t("No suggestions", "暂无建议"), about);
    }
    return [
      h(
        "ul",
        { class: "card list" },
        found.map((one) => suggestionView(one, days, list.reload)),
      ),
      total > found.length &&
        h("small", {}, t(`The best supported of ${number(total)}.`, `共 ${number(total)} 条，这里是支持最多的。`)),
    ];
  });
  return list;
}
