// Short notices in the corner.

import { h } from "./dom.js";

const SECONDS = 10;
const SHOWN = 3;

/** `action` is an element to offer with it, such as a button that undoes. */
export function toast(message, { tone = "", action } = {}) {
  const corner = document.getElementById("toasts");
  const element = h(
    "div",
    { class: `toast ${tone}`, onclick: () => element.remove() },
    h("span", { class: "text" }, message),
    action,
  );
  const expire = () => (element.matches(":hover, :focus-within") ? setTimeout(expire, 1000) : element.remove());
  corner.append(element);
  if (corner.children.length > SHOWN) corner.firstChild.remove();
  setTimeout(expire, 1000 * SECONDS);
}
