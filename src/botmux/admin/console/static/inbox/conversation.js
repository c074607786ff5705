// One hand-off: all that was said, and what the agent can do with it now.

import { call } from "../api.js";
import { date, t } from "../language.js";
import { personName } from "../names.js";
import { badge, button, row } from "../ui/controls.js";
import { confirmed } from "../ui/dialogs.js";
import { fill, h, text } from "../ui/dom.js";
import { failed, notice, spinner } from "../ui/states.js";
import { details, suggestions } from "./about.js";
import { customerName } from "./queue.js";
import { replyBox } from "./reply.js";

const SPEAKERS = { MESSAGE_KIND_USER: "user", MESSAGE_KIND_REPLY: "agent" };
const NEAR_THE_END = 80;

function line({ speaker, text: said, time }, agent) {
  const name = {
    user: t("Customer", "客户"),
    bot: t("Assistant", "助手"),
    agent: agent ? personName(agent) : t("Agent", "客服"),
  }[speaker];
  const by = [name ?? agent, date(time, { timeStyle: "short" })].filter(Boolean).join(" · ");
  return h("div", { class: `said by-${speaker}` }, text(said, "bubble"), h("small", {}, by));
}

function actions(item, act) {
  const take = (fields) => act("take_handoff", fields);
  const mark = (done) => () => act("mark_left_message", { done });
  const takeOver = () =>
    void confirmed(
      t(`Take it from ${personName(item.agent)}?`, `从 ${personName(item.agent)} 处接手？`),
      t("They can then no longer reply.", "接手后对方将无法再回复。"),
      t("Take over", "接手"),
      () => take({ from_agent: item.agent }),
    );
  if (item.mine)
    return [
      button(t("Give back", "交还助手"), () => act("end_handoff"), {
        title: t("The assistant goes on, with any open task", "助手继续服务，未完成的任务会保留"),
      }),
      button(t("Close", "结束会话"), () => act("end_handoff", { close: true }), {
        title: t("The matter is settled, and any open task is dropped", "问题已解决，未完成的任务将被放弃"),
      }),
    ];
  return {
    HANDOFF_STATE_WAITING: () => button(t("Take", "接入"), () => take(), { kind: "primary" }),
    HANDOFF_STATE_TAKEN: () => [badge(personName(item.agent)), button(t("Take over", "接手"), takeOver)],
    HANDOFF_STATE_ENDED: () => badge(t("Back with the assistant", "已交还助手")),
    HANDOFF_STATE_MESSAGE_LEFT: () => button(t("Mark as done", "标为已处理"), mark(true), { kind: "primary" }),
    HANDOFF_STATE_MESSAGE_DONE: () => [badge(t("Done", "已处理"), "good"), button(t("Undo", "撤销"), mark(false))],
  }[item.state]();
}

const leftMessage = (item) =>
  item.contact && notice("info", t(`Reply to ${item.contact}`, `请回复 ${item.contact}`), text(item.text));

const heldReplies = (item) =>
  item.replies_held &&
  notice(
    "warn",
    t(
      "The last replies have not been delivered. WeChat takes no more until the customer writes again.",
      "最近的回复尚未送达。客户再次发消息后，微信才允许继续发送。",
    ),
  );

/** Gives its two columns, and `follow`, which takes the hand-off as the list now has it. */
export function conversation(key) {
  const head = h("div", { class: "spread wraps handoff-head" });
  // The second click of a double click on Take would land on Close.
  head.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
  const log = h("div", { class: "transcript", role: "log", tabIndex: 0, "aria-label": t("Conversation", "对话记录") });
  const [left, known] = [h("div", { class: "stack left-message" }), h("div", { class: "stack tight" })];
  const box = Object.assign(replyBox(key, refresh), { hidden: true });
  const answers = Object.assign(suggestions(key, box.insert), { hidden: true });
  let [shown, after, reading] = [null, "0", Promise.resolve()];

  async function act(method, fields = {}) {
    await call(method, { key, ...fields }).finally(refresh);
    if (shown?.mine) box.begin();
    else head.querySelector("button")?.focus();
  }

  function draw(full) {
    const { item, handoff, messages } = full;
    const atEnd = !shown || log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_THE_END;
    if (!shown) {
      fill(
        log,
        handoff?.transcript.map((one) => line(one)),
      );
      fill(known, details(full));
    }
    for (const { message, agent } of messages) {
      log.append(line({ ...message, speaker: SPEAKERS[message.kind] ?? "notice" }, agent));
      after = message.number;
    }
    if (shown && messages.some(({ message }) => message.kind === "MESSAGE_KIND_USER")) answers.reload();
    if (item.state !== shown?.state || item.agent !== shown?.agent)
      fill(head, h("h2", { class: "text" }, customerName(item)), row(actions(item, act)));
    fill(left, leftMessage(item), heldReplies(item));
    box.hidden = answers.hidden = !item.mine;
    shown = item;
    if (atEnd) log.scrollTop = log.scrollHeight;
  }

  function fail(error) {
    // The next change, or the list's next answer, tries again.
    if (shown && error.code !== "NOT_FOUND") return;
    [shown, after, box.hidden, answers.hidden] = [null, "0", true, true];
    for (const part of [head, left, known]) fill(part);
    fill(log, failed(error, refresh));
  }

  /** One reading at a time, so that each message is drawn once and in order. */
  function refresh() {
    return (reading = reading.then(() => call("get_handoff", { key, after }).then(draw, fail)));
  }

  fill(log, spinner());
  refresh();
  return {
    columns: [
      h("section", { class: "card conversation" }, head, log, left, box),
      h("aside", { class: "card explanation", "aria-label": t("Details", "详情") }, known, answers),
    ],
    follow: (item) => item?.version !== shown?.version && refresh(),
  };
}
