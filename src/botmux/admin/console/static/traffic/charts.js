// Charts over time: stacked bars and lines. The pointer or the arrow keys read out one period.

import { fill, h, svg } from "../ui/dom.js";

const TICKS = 4;
const LABELS = 5;

/** A round top for the axis, whose ticks are no finer than `finest`. */
function ceiling(highest, finest) {
  const rough = Math.max(highest / TICKS, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const steps = power > finest ? [1, 1.5, 2, 2.5, 3, 4, 5, 10] : [1, 2, 3, 4, 5, 10];
  return TICKS * power * steps.find((step) => step * power >= rough);
}

export const stat = (label, value, note) =>
  h("div", { class: "card stat" }, h("small", {}, label), h("strong", {}, value), h("small", {}, note));

const key = ({ label, tone }) => h("span", { class: "key" }, h("i", { class: `swatch ${tone}` }), label);

/**
 * `series` each have a label, a tone and a value for each period, or null. `periods` have a short and a long name.
 * `legend` takes the place of the series' keys.
 */
function chart({ title, periods, series, format, legend }, top, marks) {
  const readout = h("div", { class: "readout", role: "status", hidden: true });
  const cursor = h("div", { class: "cursor", hidden: true });
  let at = periods.length - 1;

  function point(index) {
    at = Math.max(0, Math.min(periods.length - 1, index));
    const line = (one) =>
      h("div", { class: "spread" }, key(one), h("strong", {}, one.values[at] === null ? "–" : format(one.values[at])));
    fill(readout, h("small", {}, periods[at].long), series.map(line));
    plot.style.setProperty("--at", at);
    readout.classList.toggle("left", at >= periods.length / 2);
    readout.hidden = cursor.hidden = false;
  }

  function onkeydown(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) (event.preventDefault(), point(at + step));
  }

  function onpointermove(event) {
    const { left, width } = plot.getBoundingClientRect();
    point(Math.floor(((event.clientX - left) / width) * periods.length));
  }

  const hide = () => (readout.hidden = cursor.hidden = true);
  const events = { onkeydown, onpointermove, onpointerleave: hide, onfocus: () => point(at), onblur: hide };
  const plot = h(
    "div",
    { class: "plot", tabIndex: 0, role: "group", "aria-label": title, ...events },
    cursor,
    marks,
    readout,
  );
  const ticks = Array.from({ length: TICKS + 1 }, (_, tick) => h("span", {}, format((top * (TICKS - tick)) / TICKS)));
  const every = Math.ceil(periods.length / LABELS);
  const labels = periods.map(({ short }, index) => h("span", {}, index % every === every >> 1 && short));
  return h(
    "figure",
    { class: "chart", style: { "--periods": periods.length } },
    h("div", { class: "y-axis", "aria-hidden": "true" }, ticks),
    plot,
    h("div", { class: "x-axis", "aria-hidden": "true" }, labels),
    h("figcaption", { class: "row" }, legend ?? series.map(key)),
  );
}

export function barChart(options) {
  const { periods, series } = options;
  const top = ceiling(
    Math.max(...periods.map((_, index) => series.reduce((sum, one) => sum + one.values[index], 0))),
    1,
  );
  const bar = (_, index) =>
    h(
      "div",
      {},
      series.map(
        ({ tone, values }) =>
          values[index] > 0 &&
          h("i", { class: `swatch ${tone}`, style: { height: `${(100 * values[index]) / top}%` } }),
      ),
    );
  return chart(options, top, h("div", { class: "bars" }, periods.map(bar)));
}

export function lineChart(options) {
  const { periods, series } = options;
  const top = ceiling(Math.max(...series.flatMap(({ values }) => values)), 0.1);
  const lines = ({ tone, values }) => {
    const place = (index) => `${index + 0.5} ${1 - values[index] / top}`;
    const known = [...values.keys()].filter((index) => values[index] !== null);
    const line = known.map((index) => `${(values[index - 1] ?? null) === null ? "M" : "L"}${place(index)}`);
    const dots = known.map((index) => `M${place(index)}h0`);
    return [svg("path", { class: tone, d: line.join("") }), svg("path", { class: `${tone} dots`, d: dots.join("") })];
  };
  return chart(
    options,
    top,
    svg("svg", { class: "lines", viewBox: `0 0 ${periods.length} 1`, preserveAspectRatio: "none" }, series.map(lines)),
  );
}
