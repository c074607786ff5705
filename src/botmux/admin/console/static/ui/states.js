// What stands in for content: while it loads, when there is none, and when it failed.

import { t } from "../language.js";
import { button } from "./controls.js";
import { fill, h, text } from "./dom.js";
import { icon } from "./icons.js";

export const spinner = (label) =>
  h(
    "div",
    { class: label ? "loading" : "loading unlabelled", role: "status", "aria-label": label ?? t("Loading", "加载中") },
    h("i", { class: "spinner" }),
    label,
  );

export const empty = (name, title, about, ...actions) =>
  h(
    "div",
    { class: "empty" },
    icon(name),
    h("h2", {}, title),
    about && text(about),
    h("div", { class: "row" }, actions),
  );

export const notice = (tone, title, ...children) =>
  h(
    "div",
    { class: `notice ${tone}`, role: tone === "bad" && "alert" },
    icon(tone === "good" ? "check" : "alert"),
    h("div", {}, h("strong", { class: "text" }, title), children),
  );

export function failed(error, retry) {
  const title =
    error.code === "PERMISSION_DENIED"
      ? t("The server refused", "服务器拒绝了请求")
      : t("This did not load", "加载失败");
  return h("div", { role: "alert" }, empty("alert", title, error.message, button(t("Try again", "重试"), retry)));
}

export const noLog = () =>
  empty(
    "traffic",
    t("The conversation log is off", "对话日志已关闭"),
    t(
      "This page is made from it. Start the server without --log-days 0.",
      "本页的数据来自对话日志。启动服务器时请去掉 --log-days 0。",
    ),
  );

/**
 * An element that shows what `draw` gives. Its `reload` draws it again, and only the latest drawing is shown.
 * Its `reloadIn` does so after a while, if it is still on the page and nobody is using its controls.
 */
export function loaded(draw) {
  const element = h("div", { class: "stack", tabIndex: -1 }, spinner());
  let latest = 0;
  let timer;
  element.reload = async () => {
    const mine = ++latest;
    clearTimeout(timer);
    const content = await draw().catch((error) => failed(error, element.reload));
    if (mine !== latest) return;
    const hadFocus = element.contains(document.activeElement);
    fill(element, content);
    if (hadFocus) element.focus({ preventScroll: true });
  };
  element.reloadIn = (seconds) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const inUse =
        document.hidden || element.querySelector(":focus-visible, input:focus") || document.querySelector("dialog");
      if (element.isConnected) (inUse ? element.reloadIn : element.reload)(seconds);
    }, 1000 * seconds);
  };
  queueMicrotask(element.reload);
  return element;
}
