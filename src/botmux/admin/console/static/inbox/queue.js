// The list of who waits, who is with an agent, and who left a message.

import { number, t } from "../language.js";
import { personName } from "../names.js";
import { badge, when } from "../ui/controls.js";
import { fill, h, text } from "../ui/dom.js";
import { isWaiting, secondsSince } from "./feed.js";

export const customerName = (item) =>
  item.user_id || `${item.is_test ? t("Test chat", "测试对话") : t("Visitor", "访客")} ${item.session_id.slice(-4)}`;

function waited(since) {
  const seconds = Math.floor(secondsSince(since));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function status(item) {
  if (item.left_at) return h("small", { class: "figure" }, when(item.left_at));
  if (isWaiting(item)) return h("span", { class: "badge warn", "data-since": item.asked_at }, waited(item.asked_at));
  if (!item.mine) return badge(personName(item.agent));
  return item.unanswered && badge(t("Needs a reply", "待回复"), "accent");
}

export function queue(select) {
  const element = h("section", { class: "card list queue", "aria-label": t("Customers", "客户列表") });
  // An entry's button lasts as long as the entry, so that a change to the list takes no click or focus away.
  let buttons = new Map();

  function entry(item, selected, old) {
    const button = old.get(item.key) ?? h("button", { class: "button entry", onclick: () => select(item.key) });
    buttons.set(item.key, button);
    button.ariaCurrent = item.key === selected ? "true" : null;
    fill(
      button,
      h("span", { class: "spread" }, h("strong", { class: "text" }, item.contact || customerName(item)), status(item)),
      text(item.text || t("(No text)", "（无内容）"), "clamp muted"),
    );
    return button;
  }

  element.draw = (list, selected) => {
    const [old, focused] = [buttons, element.contains(document.activeElement) && document.activeElement];
    const waiting = list.open.filter(isWaiting);
    const groups = [
      [t("Mine", "我的会话"), list.open.filter((item) => item.mine)],
      [t("Waiting", "等待中"), waiting, waiting.length + list.open_count - list.open.length],
      [t("With other agents", "其他客服接待中"), list.open.filter((item) => !item.mine && !isWaiting(item))],
      [t("Left messages", "留言"), list.left, list.left_count],
    ];
    buttons = new Map();
    const rows = groups.flatMap(([title, items, total = items.length]) =>
      total ? [h("h2", {}, `${title} · ${number(total)}`), ...items.map((item) => entry(item, selected, old))] : [],
    );
    fill(element, rows.length ? rows : h("p", { class: "item muted" }, t("Nobody is waiting.", "没有客户在等待。")));
    if (focused) focused.focus({ preventScroll: true });
  };

  const timer = setInterval(() => {
    if (!element.isConnected) clearInterval(timer);
    for (const clock of element.querySelectorAll("[data-since]")) clock.textContent = waited(clock.dataset.since);
  }, 1000);
  return element;
}
