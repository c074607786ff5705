// Asks for a name and a password, or for the admin key.

import { t } from "./language.js";
import { button, field } from "./ui/controls.js";
import { formDialog } from "./ui/dialogs.js";
import { fill, h } from "./ui/dom.js";

function passwordForm(name, withPassword) {
  const user = h("input", { value: name, required: true, autocomplete: "username", autocapitalize: "none" });
  const password = h("input", { type: "password", required: true, autocomplete: "current-password" });
  (name ? password : user).dataset.first = "";
  return {
    label: t("Use a name and password", "使用用户名和密码"),
    fields: [
      field(t("Name", "用户名"), user),
      field(t("Password", "密码"), password, t("If you forgot it, ask an admin.", "如果忘记了密码，请联系管理员。")),
    ],
    submit: () => withPassword(user.value, password.value),
  };
}

function keyForm(withKey) {
  const key = h("input", { type: "password", required: true, autocomplete: "off", "data-first": "" });
  const hint = t(
    "The server's BOTMUX_ADMIN_KEY. Only this tab keeps it.",
    "即服务器的 BOTMUX_ADMIN_KEY，仅保存在当前标签页。",
  );
  return {
    label: t("Use the admin key", "使用管理密钥"),
    fields: field(t("Admin key", "管理密钥"), key, hint),
    async submit() {
      const typed = key.value.trim();
      if (!/^[!-~]+$/.test(typed) || !(await withKey(typed)))
        throw new Error(t("That is not the admin key.", "管理密钥不正确。"));
    },
  };
}

/** Resolves once someone has signed in. `name` is whose sign-in has just ended, if anyone's. */
export async function askToSignIn({ accounts, admin_key, name, withKey, withPassword }) {
  const forms = [accounts && passwordForm(name, withPassword), (admin_key || !accounts) && keyForm(withKey)].filter(
    Boolean,
  );
  const body = h("div", { class: "stack sign-in" });
  const ended = name && h("p", {}, t("Your sign-in has ended. Sign in to go on.", "登录已失效，请重新登录后继续。"));

  function draw() {
    const other = () => (forms.reverse(), draw(), body.querySelector("[data-first]").focus());
    fill(body, ended, forms[0].fields, forms[1] && button(forms[1].label, other, { kind: "quiet small" }));
  }

  draw();
  const options = {
    title: t("Sign in to botmux", "登录 botmux"),
    body,
    submit: t("Sign in", "登录"),
    cancellable: false,
    onSubmit: () => forms[0].submit(),
  };
  while (!(await formDialog(options)));
}
