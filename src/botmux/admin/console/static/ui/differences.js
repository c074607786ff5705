// Lines that go, and lines that come.

import { h } from "./dom.js";

export const difference = (before, after) =>
  h(
    "div",
    { class: "difference" },
    before && h("del", { class: "text" }, before),
    after && h("ins", { class: "text" }, after),
  );
