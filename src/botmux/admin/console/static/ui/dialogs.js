// Modal forms.

import { t } from "../language.js";
import { button, whileBusy } from "./controls.js";
import { fill, h, text } from "./dom.js";
import { notice } from "./states.js";
import { toast } from "./toasts.js";

/**
 * Resolves to whether it was submitted. If `onSubmit` fails, the form stays as it is and says why.
 * `extra` is a second way to submit it: a label and what to do. `unsaved` says that it opens with typed text in it.
 */
export function formDialog({
  title,
  body,
  submit,
  onSubmit,
  extra,
  kind = "primary",
  wide = false,
  cancellable = true,
  unsaved = false,
}) {
  const problem = h("div");
  let typed = unsaved;
  let warned = false;
  const main = h("button", { class: `button ${kind}` }, submit);

  async function attempt(work) {
    try {
      fill(problem);
      await work();
      dialog.close("done");
    } catch (error) {
      fill(problem, notice("bad", error.message));
    }
  }

  function onsubmit(event) {
    event.preventDefault();
    whileBusy(main, () => attempt(onSubmit));
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  }

  // A stray Escape must not throw away what was typed.
  function oncancel(event) {
    if (!typed || warned || !cancellable) return;
    event.preventDefault();
    warned = true;
    fill(
      problem,
      notice("warn", t("Not saved. Press Escape again to discard it.", "尚未保存。再按一次 Esc 将放弃修改。")),
    );
  }

  const cancel = cancellable && button(t("Cancel", "取消"), () => dialog.close());
  const second = extra && button(extra.label, () => attempt(extra.action), { kind: "quiet danger apart" });
  const form = h(
    "form",
    { onsubmit, onkeydown, oninput: () => ([typed, warned] = [true, false]) },
    h("h2", {}, title),
    h("div", { class: "stack dialog-body" }, body),
    problem,
    h("div", { class: "row dialog-foot" }, second, cancel, main),
  );
  const dialog = h("dialog", { class: wide ? "wide" : "", "aria-label": title, oncancel }, form);

  // It belongs to the page that opened it, so Back closes it. What was typed can be had back.
  function leave() {
    dialog.close();
    const action = button(t("Open it again", "重新打开"), () => void show(), { kind: "small" });
    if (typed) toast(t(`Not saved: ${title}`, `尚未保存：${title}`), { tone: "warn", action });
  }

  function show() {
    const open = new AbortController();
    if (cancellable) {
      addEventListener("hashchange", leave, open);
      addEventListener("beforeunload", (event) => typed && event.preventDefault(), open);
    }
    document.body.append(dialog);
    dialog.showModal();
    dialog.querySelector("[data-first]")?.focus();
    return new Promise((resolve) => {
      const closed = () => (open.abort(), dialog.remove(), resolve(dialog.returnValue === "done"));
      dialog.addEventListener("close", closed, open);
    });
  }

  return show();
}

export const confirmed = (title, about, submit, onSubmit, kind) =>
  formDialog({ title, body: text(about), submit, onSubmit, kind });
