// Lines that go, and lines that come.

import { t } from "../language.js";
import { h, text } from "./dom.js";

export const difference = (before, after) =>
  h(
    "div",
    { class: "difference" },
    before && h("del", { class: "text" }, before),
    after && h("ins", { class: "text" }, after),
  );

/** What two people made of the same thing. */
export function bothVersions(label, theirs, mine) {
  const side = (whose, value) => h("div", {}, h("small", { class: "text" }, `${label} · ${whose}`), text(value || "—"));
  return h("div", { class: "versions" }, side(t("theirs", "对方的"), theirs), side(t("yours", "你的"), mine));
}
