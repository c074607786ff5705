// The corner that says who is signed in, and lets them change their password or sign out.

import { caller, changePassword, hasAccount, signOut } from "../api.js";
import { t } from "../language.js";
import { button, field } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toasts.js";
import { roles } from "./roles.js";

export const passwordHint = () => t("At least 12 characters.", "至少 12 个字符。");

function askForNewPassword() {
  const box = (autocomplete) => h("input", { type: "password", required: true, autocomplete });
  const [present, next, again] = ["current-password", "new-password", "new-password"].map(box);
  return formDialog({
    title: t("Change your password", "修改密码"),
    body: [
      // So that a password manager knows whose it is.
      h("input", { hidden: true, value: caller.name, autocomplete: "username" }),
      field(t("Present password", "当前密码"), present),
      field(t("New password", "新密码"), next, passwordHint()),
      field(t("The same again", "再输入一次"), again),
    ],
    submit: t("Change password", "修改密码"),
    async onSubmit() {
      if (next.value !== again.value) throw new Error(t("The two new passwords differ.", "两次输入的新密码不一致。"));
      await changePassword(present.value, next.value);
      toast(t("Changed. Your other devices are signed out.", "密码已修改，其他设备已退出登录。"));
    },
  });
}

export function signedInAs() {
  if (!caller?.name) return null;
  const label = `${caller.name} · ${roles()[caller.role].label}`;
  const options = { kind: "quiet own-account", icon: "accounts", title: t("Change your password", "修改密码") };
  return [
    hasAccount() && button(h("span", {}, label), () => void askForNewPassword(), options),
    button(t("Sign out", "退出"), signOut, { kind: "quiet", icon: "out" }),
  ];
}
