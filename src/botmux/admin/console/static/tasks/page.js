// The tasks of the release that is served, one at a time.

import { call } from "../api.js";
import { t } from "../language.js";
import { heading, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { empty, loaded } from "../ui/states.js";
import { addressOf, diagram } from "./diagram.js";

export function tasksPage({ title, tab = "" }) {
  async function draw() {
    const request = { task: decodeURIComponent(tab), language: t("en", "zh") };
    const { tasks, task, steps } = await call("get_task_diagram", request);
    if (!tasks.length) {
      const about = t("Write them in tasks.yaml, and publish it.", "请写在 tasks.yaml 中，然后发布。");
      return empty("tasks", t("This bot has no tasks", "这个机器人还没有任务"), about);
    }
    const options = tasks.map((one) => [one.name, `${one.title} (${one.name})`]);
    const choice = select(t("Task", "任务"), options, task, (name) => (location.hash = addressOf(name)));
    const frame = { class: "card diagram", tabIndex: 0, role: "group", "aria-label": t("Steps", "步骤") };
    return [h("div", { class: "row" }, choice), h("div", frame, diagram(steps))];
  }
  const about = t(
    "What each task asks, looks up and does. At any question the user can also correct a value, ask something else or stop.",
    "每个任务会问什么、查什么、办什么。在任何一步，用户都可以改口、问别的问题或者放弃。",
  );
  return h("div", { class: "page" }, heading(title, about), loaded(draw));
}
