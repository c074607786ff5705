// Modal forms.

import { t } from "../language.js";
import { button, whileBusy } from "./controls.js";
import { fill, h, text } from "./dom.js";
import { notice } from "./states.js";

/**
 * Resolves to whether it was submitted. If `onSubmit` fails, the form stays as it is and says why.
 * `extra` is a second way to submit it: a label and what to do.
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
}) {
  const problem = h("div");
  let typed = false;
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
    if (!typed || !cancellable) return;
    event.preventDefault();
    typed = false;
    fill(
      problem,
      notice("warn", t("Not saved. Press Escape again to discard it.", "尚未保存。再按一次 Esc 将放弃修改。")),
    );
  }

  const cancel = cancellable && button(t("Cancel", "取消"), () => dialog.close());
  const second = extra && button(extra.label, () => attempt(extra.action), { kind: "quiet danger apart" });
  const form = h(
    "form",
    { onsubmit, onkeydown, oninput: () => (typed = true) },
    h("h2", {}, title),
    h("div", { class: "stack dialog-body" }, body),
    problem,
    h("div", { class: "row dialog-foot" }, second, cancel, main),
  );
  const dialog = h("dialog", { class: wide ? "wide" : "", "aria-label": title, oncancel }, form);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("[data-first]")?.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}

export const confirmed = (title, about, submit, onSubmit, kind) =>
  formDialog({ title, body: text(about), submit, onSubmit, kind });
