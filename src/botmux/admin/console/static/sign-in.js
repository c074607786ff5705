// Asks for the admin key.

import { t } from "./language.js";
import { field } from "./ui/controls.js";
import { formDialog } from "./ui/dialogs.js";
import { h } from "./ui/dom.js";

/** Resolves once `accepts` has taken a key. */
export async function askForKey(accepts) {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const options = {
    title: t("Sign in to botmux", "登录 botmux"),
    body: field(
      t("Admin key", "管理密钥"),
      key,
      t("The server's BOTMUX_ADMIN_KEY. Only this tab keeps it.", "即服务器的 BOTMUX_ADMIN_KEY，仅保存在当前标签页。"),
    ),
    submit: t("Sign in", "登录"),
    cancellable: false,
    async onSubmit() {
      const typed = key.value.trim();
      if (!/^[!-~]+$/.test(typed) || !(await accepts(typed)))
        throw new Error(t("That is not the admin key.", "管理密钥不正确。"));
    },
  };
  while (!(await formDialog(options)));
}
