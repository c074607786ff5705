// Where agents answer the customers who asked for a person.

import { t } from "../language.js";
import { badge, button, heading } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { empty, failed, notice, spinner } from "../ui/states.js";
import { conversation } from "./conversation.js";
import { feed, follow } from "./feed.js";
import { queue } from "./queue.js";

// It outlives the page, so that an agent can look something up and come back.
let selected = null;

const switchedOff = () =>
  empty(
    "inbox",
    t("The inbox is off", "人工客服尚未开启"),
    t(
      "To answer customers who ask for a person here, add this to bot.yaml and publish.",
      "如需在这里接待要求转人工的客户，请在 bot.yaml 中加入以下内容并发布。",
    ),
    h("pre", { class: "source" }, "router:\n  inbox: true"),
  );

const unselected = () =>
  h(
    "section",
    { class: "card unselected" },
    empty(
      "inbox",
      t("Choose a customer", "请选择一位客户"),
      t("Those who ask for a person appear here by themselves.", "要求转人工的客户会自动出现在列表中。"),
    ),
  );

function notifyButton() {
  const ask = async () => (await Notification.requestPermission(), element.remove());
  const element = button(t("Notify me", "开启桌面通知"), ask);
  return window.Notification?.permission === "default" && element;
}

export function inboxPage({ title, tab }) {
  const [hours, problem] = [h("span"), h("div", { class: "stack" })];
  const body = h("div", { class: "inbox-body" }, spinner());
  const list = queue(select);
  const work = h("div", { class: "handoff" });
  const columns = h("div", { class: "inbox-columns" }, list, work);
  let open = null;

  function select(key) {
    [selected, open] = [key, key && conversation(key)];
    fill(work, open ? open.columns : unselected());
    if (feed.list) list.draw(feed.list, selected);
  }

  function draw() {
    const { list: inbox, error } = feed;
    if (!inbox) return error && fill(body, failed(error, follow));
    const items = [...inbox.open, ...inbox.left];
    const lost = t("The list is not up to date. Trying again.", "列表不是最新的，正在重试。");
    fill(problem, error && notice("warn", lost, error.message));
    fill(hours, inbox.enabled && !inbox.working && badge(t("Outside working hours", "非工作时间"), "warn"));
    if (!inbox.enabled && !items.length) return fill(body, switchedOff());
    if (!body.contains(columns)) fill(body, columns);
    list.draw(inbox, selected);
    open?.follow(items.find((item) => item.key === selected));
  }

  const about = t("Answer the customers who asked for a person.", "接待要求转人工的客户。");
  const page = h("div", { class: "page inbox" }, heading(title, about, hours, notifyButton()), problem, body);
  feed.onchange = () => page.isConnected && draw();
  select(tab || selected);
  draw();
  follow();
  return page;
}
