// Buttons, fields, tabs and tables.

import { ago, date, number, t } from "../language.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { toast } from "./toasts.js";

/** Runs `work` unless the control is still busy with the last press. It keeps the focus, as a disabled one would not. */
export async function whileBusy(control, work) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await work();
  } finally {
    control.ariaBusy = null;
  }
}

/** If `action` fails, a toast says why. A `bare` button shows only its icon. */
export function button(label, action, { kind = "", icon: name, bare = false, ...properties } = {}) {
  const onclick = () => whileBusy(element, action).catch((error) => toast(error.message, { tone: "bad" }));
  const named = bare && { title: label, "aria-label": label };
  const element = h(
    "button",
    { type: "button", class: `button ${kind} ${bare ? "bare" : ""}`, onclick, ...named, ...properties },
    name && icon(name),
    !bare && label,
  );
  return element;
}

export const linkButton = (label, href, kind = "") => h("a", { class: `button ${kind}`, href }, label);

export const field = (label, control, hint) =>
  h("div", { class: "field" }, h("label", {}, h("span", {}, label), control), hint && h("small", {}, hint));

export const choice = (label, input) => h("label", { class: "choice" }, input, h("span", {}, label));

/** `options` are pairs of a value and its label. */
export function select(label, options, value, onchange = () => {}) {
  const element = h(
    "select",
    { "aria-label": label, onchange: () => onchange(element.value) },
    options.map(([key, name]) => h("option", { value: key, selected: String(key) === String(value) }, name)),
  );
  return element;
}

// Enter would submit a form around it.
const onSearchKey = (event) => event.key === "Enter" && event.preventDefault();

export const searchBox = (label, properties) =>
  h(
    "div",
    { class: "search" },
    icon("search"),
    h("input", { type: "search", placeholder: label, "aria-label": label, onkeydown: onSearchKey, ...properties }),
  );

export const badge = (label, tone = "plain") => h("span", { class: `badge ${tone}` }, label);

export const when = (seconds) => h("time", { title: date(seconds) }, ago(seconds));

export const row = (...children) => h("div", { class: "row" }, children);

export const heading = (title, about, ...actions) =>
  h("div", { class: "heading" }, h("div", {}, h("h1", {}, title), h("p", {}, about)), row(actions));

export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), children);

/** `items` are pairs of a name and its label. */
export const tabs = (page, items, current) =>
  h(
    "nav",
    { class: "tabs", "aria-label": t("Sections", "分区") },
    items.map(([name, label]) =>
      h("a", { href: `#/${page}/${name}`, "aria-current": name === current && "page" }, label),
    ),
  );

export const table = (headers, rows) =>
  h(
    "div",
    { class: "scrolls" },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          headers.map((header) => h("th", { scope: "col" }, header)),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((cells) =>
          h(
            "tr",
            {},
            cells.map((cell) => h("td", {}, cell)),
          ),
        ),
      ),
    ),
  );

export function pager(offset, limit, total, go) {
  if (total <= limit && !offset) return null;
  const range = `${number(offset + 1)}–${number(Math.min(offset + limit, total))}`;
  return h(
    "div",
    { class: "pager" },
    h("small", {}, t(`${range} of ${number(total)}`, `第 ${range} 项，共 ${number(total)} 项`)),
    button(t("Previous", "上一页"), () => go(offset - limit), { disabled: !offset }),
    button(t("Next", "下一页"), () => go(offset + limit), { disabled: offset + limit >= total }),
  );
}
