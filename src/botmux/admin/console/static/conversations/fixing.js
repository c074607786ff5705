// The dialog that says what a logged message should get.

import { offerUndo } from "../answers/history.js";
import { call } from "../api.js";
import { entryPicker, maskedHint } from "../gaps/answering.js";
import { t } from "../language.js";
import { choice, field } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { fill, h, text } from "../ui/dom.js";
import { toast } from "../ui/toasts.js";

// From this confidence, the entry that nearly answered is ticked.
const LIKELY = 0.2;

function targets({ outcome, bot, best }) {
  const answer = h("textarea", { rows: 4, required: true });
  const declining = t("It will get the reply for a question that has no answer.", "它会收到“无法回答”的标准回复。");
  const keeping = t("No answer changes. The case guards it from now on.", "不改动任何答案，只留作测试用例。");
  const wasAnswered = bot && best && ["OUTCOME_ANSWERED", "OUTCOME_PROMPTED"].includes(outcome);
  const nearest = !wasAnswered && best?.bot === "faq" && best.confidence >= LIKELY ? best : undefined;
  return [
    { label: t("An entry answers it", "已有条目能回答"), ...entryPicker(nearest) },
    {
      label: t("Write a new answer", "写一个新答案"),
      element: field(t("Answer", "答案"), answer),
      request: () => ({ answer: answer.value.trim() }),
    },
    {
      label: t("It should not be answered", "不应回答"),
      element: text(declining, "muted"),
      request: () => ({ decline: true }),
    },
    wasAnswered && {
      label: t("The reply was right", "原来的回答是对的"),
      element: text(keeping, "muted"),
      request: () => ({ as_it_is: true }),
    },
  ].filter(Boolean);
}

function hint({ question, masked }, hasContext) {
  if (masked) return maskedHint();
  if (!question)
    return t("The log has no words of it. Write what the customer meant.", "日志没有记下原话，请写出客户的意思。");
  return (
    hasContext &&
    t(
      "It must make sense by itself. If it leans on what was said before, reword it.",
      "问题要能单独看懂。如果它依赖上文，请改写。",
    )
  );
}

/** `hasContext` says that other turns came before it. */
export function fixTurn(turn, hasContext, changed) {
  const question = h("input", { value: turn.question, required: true, maxLength: 2000, "data-first": "" });
  const [all, below] = [targets(turn), h("div")];
  let target = all[0];
  const option = (one) => {
    const onchange = () => fill(below, (target = one).element);
    return choice(one.label, h("input", { type: "radio", name: "target", checked: one === target, onchange }));
  };
  fill(below, target.element);

  async function onSubmit() {
    const request = { turn_id: turn.id, question: question.value, ...target.request() };
    const { kept, in_effect } = await call("fix_turn", request);
    const message = kept.edited
      ? t("Fixed, and kept as a test case. It is live now.", "已修正并生效，同时留作测试用例。")
      : t("Kept as a test case. No answer had to change.", "已留作测试用例，答案无需改动。");
    const warning = t(
      "Saved, but this question still gets something else. Ask it in Chat to see why: a rule or a task may have it.",
      "已保存，但这个问题得到的仍是别的回答。可以在“对话”里试一下并查看原因：可能被规则或任务接走了。",
    );
    if (in_effect) offerUndo(message, () => call("remove_kept_case", { id: kept.id, undo: true }), changed);
    else toast(warning, { tone: "warn" });
    changed();
  }

  const body = [
    field(t("Question", "问题"), question, hint(turn, hasContext)),
    h("fieldset", {}, h("legend", {}, t("What should it get?", "应该怎么回答？")), all.map(option)),
    below,
  ];
  return formDialog({ title: t("Fix this turn", "修正这一轮"), wide: true, body, submit: t("Save", "保存"), onSubmit });
}
