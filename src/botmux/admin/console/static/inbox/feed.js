// Follows the inbox. Once begun it goes on under every page, so an agent who looks something up keeps their
// conversations and still hears of new ones.

import { call } from "../api.js";
import { t } from "../language.js";
import { pause } from "../ui/dom.js";

const WAIT_SECONDS = 20;
// Changes that come together are fetched together.
const REST_MILLISECONDS = 150;
const RETRY_MILLISECONDS = 2000;

export const feed = { list: null, error: null, onchange: () => {} };
export const isWaiting = (item) => item.state === "HANDOFF_STATE_WAITING";
let clockOffset = 0;
let following = false;

/** By the router's clock, since this computer's may be wrong. */
export const secondsSince = (time) => Math.max(0, Date.now() / 1000 + clockOffset - time);

const needingMe = (list) => list?.open.filter((item) => isWaiting(item) || (item.mine && item.unanswered)) ?? [];

function alertTo(items, before) {
  document.title = document.title.replace(/^(\(\d+\) )?/, items.length ? `(${items.length}) ` : "");
  document.documentElement.style.setProperty("--waiting", items.length ? `"${items.length}"` : "none");
  const isNew = items.some((item) => !before.some(({ key }) => key === item.key));
  if (isNew && !document.hasFocus() && window.Notification?.permission === "granted") {
    const note = new Notification(t("A customer is waiting", "有客户在等待"), { tag: "inbox" });
    note.onclick = () => (window.focus(), (location.hash = "#/inbox"));
  }
}

export async function follow() {
  if (following) return;
  following = true;
  while (following) {
    const [before, isCurrent] = [needingMe(feed.list), feed.list && !feed.error];
    try {
      feed.list = await call("list_inbox", isCurrent ? { after: feed.list.version, wait_seconds: WAIT_SECONDS } : {});
      [feed.error, clockOffset] = [null, feed.list.now - Date.now() / 1000];
    } catch (error) {
      feed.error = error;
      following = error.code !== "PERMISSION_DENIED";
    }
    feed.onchange();
    alertTo(needingMe(feed.list), before);
    await pause(feed.error ? RETRY_MILLISECONDS : REST_MILLISECONDS);
  }
}
