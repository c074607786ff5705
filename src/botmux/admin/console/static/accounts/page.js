// The staff's accounts.

import { call, caller } from "../api.js";
import { t } from "../language.js";
import { badge, button, card, field, heading, row, table, tabs, when } from "../ui/controls.js";
import { confirmed, formDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { empty, loaded } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { activityView } from "./activity.js";
import { passwordHint } from "./own.js";
import { roles } from "./roles.js";

// 32 characters, with none that is easy to misread.
const ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789";

function madeUpPassword() {
  const characters = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => ALPHABET[byte % ALPHABET.length]);
  return characters.join("").match(/.{4}/g).join("-");
}

function roleChoices(chosen) {
  const option = ([value, { label, about }]) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "role", value, checked: value === chosen }),
      h("span", {}, h("strong", {}, label), h("small", {}, about)),
    );
  const element = h(
    "fieldset",
    { class: "roles" },
    h("legend", {}, t("Role", "角色")),
    Object.entries(roles()).map(option),
  );
  return { element, value: () => element.querySelector(":checked").value };
}

/** It is shown, because the admin has to pass it on. */
function passwordField(isOwn = false) {
  const input = h("input", { value: madeUpPassword(), required: true, autocomplete: "off", autocapitalize: "none" });
  const hint = isOwn
    ? t(" Copy it or type your own: you sign in with it next.", "请复制它，或改成自己的密码：下一步就要用它登录。")
    : t(" Copy it now: it is not shown again. They can change it.", "请现在复制，之后不会再显示。对方可以自行修改。");
  return { input, element: field(t("Password", "密码"), input, passwordHint() + hint) };
}

function addAccount(isFirst, changed) {
  const name = h("input", { required: true, maxLength: 64, autocomplete: "off", "data-first": "" });
  const [role, password] = [
    roleChoices(isFirst ? "ROLE_ADMIN" : "ROLE_VIEWER"),
    passwordField(isFirst && !caller.name),
  ];
  return formDialog({
    title: t("Add an account", "添加账号"),
    body: [field(t("Name", "用户名"), name), role.element, password.element],
    submit: t("Add", "添加"),
    async onSubmit() {
      await call("add_account", { name: name.value, role: role.value(), password: password.input.value });
      toast(t(`${name.value} can sign in.`, `${name.value} 现在可以登录了。`));
      changed();
    },
  });
}

function changeRole({ name, role: present }, changed) {
  const role = roleChoices(present);
  return formDialog({
    title: t(`Change the role of ${name}`, `修改 ${name} 的角色`),
    body: role.element,
    submit: t("Save", "保存"),
    async onSubmit() {
      if (role.value() === present) return;
      await call("change_account", { name, role: role.value() });
      // The pages that one may see have changed.
      name === caller.name ? location.reload() : changed();
    },
  });
}

function resetPassword({ name }, changed) {
  const password = passwordField(name === caller.name);
  return formDialog({
    title: t(`Set a new password for ${name}`, `重设 ${name} 的密码`),
    body: password.element,
    submit: t("Set password", "重设密码"),
    async onSubmit() {
      await call("change_account", { name, password: password.input.value });
      toast(
        t(`${name} has a new password, and is signed out everywhere.`, `${name} 的密码已重设，所有设备均已退出登录。`),
      );
      changed();
    },
  });
}

function removeAccount({ name }, changed) {
  const about = t(
    "Their access ends at once. The record of what they did stays.",
    "该账号会立即失效，其操作记录仍会保留。",
  );
  const remove = () => call("remove_account", { name }).then(() => void changed());
  return confirmed(t(`Remove ${name}?`, `删除 ${name}？`), about, t("Remove", "删除"), remove, "danger");
}

function accountsView() {
  const view = loaded(async () => {
    const { accounts } = await call("list_accounts");
    const add = button(t("Add an account", "添加账号"), () => void addAccount(!accounts.length, view.reload), {
      kind: "primary",
      icon: "add",
    });
    if (!accounts.length) {
      const about = t(
        "Add your own first, as an admin. From then on, nobody can use the console without signing in.",
        "请先为自己添加一个管理员账号。此后，使用控制台都需要登录。",
      );
      return empty("accounts", t("There are no accounts yet", "还没有账号"), about, add);
    }
    const cells = (account) => {
      const action = (label, open, kind = "") =>
        button(label, () => void open(account, view.reload), { kind: `quiet small ${kind}` });
      return [
        [h("strong", {}, account.name), " ", account.name === caller.name && badge(t("You", "本人"), "accent")],
        roles()[account.role].label,
        account.signed_in ? when(account.signed_in) : t("Never", "从未登录"),
        row(
          action(t("Change role", "修改角色"), changeRole),
          action(t("New password", "重设密码"), resetPassword),
          action(t("Remove", "删除"), removeAccount, "danger"),
        ),
      ];
    };
    const headers = [t("Name", "用户名"), t("Role", "角色"), t("Last signed in", "上次登录"), ""];
    return [row(add), card("", table(headers, accounts.map(cells)))];
  });
  return view;
}

export function accountsPage({ title, tab }) {
  const current = tab === "activity" ? tab : "people";
  const items = [
    ["people", t("People", "成员")],
    ["activity", t("Activity", "操作记录")],
  ];
  return h(
    "div",
    { class: "page accounts" },
    heading(title, t("Who can use the console, and who changed what.", "谁可以使用控制台，以及谁改了什么。")),
    tabs("accounts", items, current),
    current === "activity" ? activityView() : accountsView(),
  );
}
