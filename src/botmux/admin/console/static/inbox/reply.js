// The box that an agent writes in.

import { call } from "../api.js";
import { t } from "../language.js";
import { whileBusy } from "../ui/controls.js";
import { fill, h, newId } from "../ui/dom.js";
import { notice } from "../ui/states.js";

// By hand-off. A draft keeps its id until its text changes, so one that is sent again after an error arrives once.
const drafts = new Map();

export function replyBox(key, sent) {
  const write = (text) => drafts.set(key, { text, request_id: newId() });
  const problem = h("div", { class: "stack" });

  async function send() {
    const draft = drafts.get(key);
    if (!draft?.text.trim()) return;
    try {
      await call("reply_to_handoff", { key, ...draft });
    } catch (error) {
      return fill(problem, notice("bad", error.message));
    }
    // What was typed meanwhile is the start of the next reply.
    if (input.value.startsWith(draft.text)) write((input.value = input.value.slice(draft.text.length)));
    fill(problem);
    sent();
  }

  function onkeydown(event) {
    // While a Chinese input method is open, Enter is its own. Safari says so only by the key code.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit();
  }

  const input = h("textarea", {
    "aria-label": t("Reply", "回复"),
    placeholder: t("Enter sends. Shift+Enter adds a line.", "Enter 发送，Shift+Enter 换行"),
    rows: 2,
    maxLength: 8000,
    value: drafts.get(key)?.text ?? "",
    oninput: () => write(input.value),
    onkeydown,
  });
  const submit = h("button", { class: "button primary" }, t("Send", "发送"));
  // Replies go one after another, so that a quick second one is neither lost nor first.
  let sending = Promise.resolve();
  const onsubmit = (event) => (event.preventDefault(), (sending = sending.then(() => whileBusy(submit, send))));
  const form = h("form", { class: "composer", onsubmit }, problem, input, submit);
  form.insert = (text) => {
    write((input.value = [input.value.trimEnd(), text].filter(Boolean).join("\n")));
    input.focus();
  };
  form.begin = () => input.focus();
  return form;
}
