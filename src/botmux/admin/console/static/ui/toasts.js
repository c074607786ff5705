// Short notices in the corner. A warning or an error stays until it is closed.

import { t } from "../language.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

const SECONDS = 10;
const SHOWN = 3;

/** `action` is an element to offer with it, such as a button that undoes. */
export function toast(message, { tone = "", action } = {}) {
  const corner = document.getElementById("toasts");
  const stays = tone === "bad" || tone === "warn";
  const element = h(
    "div",
    { class: `toast ${tone}`, onclick: () => element.remove() },
    h("span", { class: "text" }, message),
    action,
    stays && h("button", { class: "button small bare", "aria-label": t("Close", "关闭") }, icon("close")),
  );
  const expire = () => (element.matches(":hover, :focus-within") ? setTimeout(expire, 1000) : element.remove());
  corner.append(element);
  if (corner.children.length > SHOWN) corner.firstChild.remove();
  if (!stays) setTimeout(expire, 1000 * SECONDS);
}
