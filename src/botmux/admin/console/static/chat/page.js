// A conversation with the assistant, and beside it the explanation of a turn.

import { answerQuestion, editEntry } from "../answers/editor.js";
import { call, may } from "../api.js";
import { percent, t } from "../language.js";
import { botName, outcomes } from "../names.js";
import { badge, button, field, heading, row } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { fill, h, text } from "../ui/dom.js";
import { empty, notice } from "../ui/states.js";
import { composer } from "./composer.js";
import { chat, deliver, receive, remember, restart, send, update } from "./conversation.js";
import { explanation } from "./explanation.js";

const STARTERS = 4;
const metadataPairs = () => Object.entries(chat.metadata).map((pair) => pair.join("="));

function editMetadata() {
  const input = h("input", { value: metadataPairs().join("; "), placeholder: "channel=app; region=eu" });
  const hint = t(
    "Sent with each message. Use it to try rules, and entries that are limited to a channel or region.",
    "随每条消息发送，可用来测试规则，以及限定渠道或地区的条目。",
  );
  return formDialog({
    title: t("Request metadata", "请求元数据"),
    body: field(t("Names and values", "名称和值"), input, hint),
    submit: t("Use", "使用"),
    onSubmit() {
      const pairs = input.value
        .split(/[;；]/)
        .filter((pair) => pair.trim())
        .map((pair) => pair.match(/^\s*(.+?)\s*=\s*(.*?)\s*$/));
      if (pairs.includes(null)) throw new Error(t("Write each as name=value.", "请写成 名称=值 的形式。"));
      update({ metadata: Object.fromEntries(pairs.map((pair) => pair.slice(1))) });
    },
  });
}

const chips = (messages, replyTo) =>
  h(
    "div",
    { class: "row chips" },
    messages.map((one) => button(one, () => send(one, replyTo), { kind: "chip" })),
  );

function thumbs(turn, rated) {
  const { session_id, turn_id } = turn.reply;
  const kinds = [
    ["RATING_UP", "up", t("This helped", "有帮助")],
    ["RATING_DOWN", "down", t("This did not help", "没有帮助")],
  ];
  const mark = () => buttons.forEach((one, index) => (one.ariaPressed = String(turn.rating === kinds[index][0])));
  const buttons = kinds.map(([rating, icon, label]) => {
    async function rate() {
      await call("feedback", { session_id, turn_id, rating });
      turn.rating = rating;
      remember();
      mark();
      rated();
    }
    return button(label, rate, { kind: "quiet small", icon, bare: true });
  });
  mark();
  return buttons;
}

function replyView(turn, explain) {
  if (turn.message) return text(turn.message.text, "bubble bot");
  if (turn.error)
    return notice(
      "bad",
      turn.error.message,
      row(button(t("Send again", "重新发送"), () => deliver(turn), { kind: "small" })),
    );
  if (!turn.reply)
    return h("div", { class: "bubble bot typing", "aria-label": t("Waiting", "等待回复") }, h("i"), h("i"), h("i"));
  const { outcome, text: said, candidates, suggestions } = turn.reply;
  const { label, tone } = outcomes()[outcome];
  const source =
    tone === "good" && candidates[0] && `${botName(candidates[0].bot)} · ${percent(candidates[0].confidence)}`;
  const writeNew = () => editEntry("faq", { questions: [turn.text] });
  const teach = () => answerQuestion(turn.text, outcome === "OUTCOME_ANSWERED" && candidates[0], undefined, writeNew);
  const teaching = button(t("Write an answer", "补充答案"), teach, { kind: "quiet small" });
  const unanswered = ["OUTCOME_DECLINED", "OUTCOME_CLARIFY"].includes(outcome);
  const offerTeaching = () => (teaching.hidden = !may("add_entry") || (!unanswered && turn.rating !== "RATING_DOWN"));
  offerTeaching();
  const silent = t("(This conversation is with a person now.)", "（此对话已转给人工。）");
  return [
    h("div", { class: "bubble bot", onclick: explain }, text(said || silent)),
    suggestions.length > 0 && chips(suggestions, turn.reply.turn_id),
    h(
      "div",
      { class: "row about-turn" },
      badge(source || label, tone),
      thumbs(turn, offerTeaching),
      button(t("Why?", "查看原因"), explain, { kind: "quiet small" }),
      teaching,
    ),
  ];
}

function welcome() {
  const starters = h("div");
  const about = t("Each reply comes with how it was found.", "每条回复都会附上它的判断过程。");
  call("list_entries", { limit: STARTERS }).then(
    ({ entries }) => fill(starters, chips(entries.map(({ entry }) => entry.questions[0]))),
    () => {}, // They are only examples.
  );
  return empty("chat", t("Ask what your customers would", "像客户一样提问"), about, starters);
}

export function chatPage({ title }) {
  const log = h("div", { class: "transcript", role: "log", "aria-label": t("Conversation", "对话记录") });
  const side = h("aside", { class: "card explanation", "aria-label": t("Explanation", "判断过程") });
  const views = new Map();
  const metadata = h("div", { class: "row metadata" });
  const box = composer(send, () => ({ session_id: chat.session, metadata: chat.metadata }));

  function select(turn) {
    chat.selected = turn;
    views.forEach(({ element }, one) => element.classList.toggle("selected", one === turn));
    fill(side, explanation(turn));
  }

  // Only what changed is drawn again, so that the focus stays and a screen reader reads each reply once.
  chat.redraw = () => {
    if (!chat.turns.length) views.clear();
    if (!views.size) fill(log, !chat.turns.length && welcome());
    for (const turn of chat.turns) {
      if (!views.has(turn)) {
        const answer = h("div", { class: "reply" });
        const asked = !turn.message && text(turn.text, "bubble user");
        views.set(turn, { answer, element: h("div", { class: "turn" }, asked, answer) });
        log.append(views.get(turn).element);
      }
      const [view, state] = [views.get(turn), turn.reply ?? turn.error ?? "waiting"];
      const explain = () => (select(turn), side.scrollIntoView({ block: "nearest" }));
      if (view.state !== state) fill(view.answer, replyView(turn, explain));
      view.state = state;
    }
    select(chat.selected);
    const pairs = metadataPairs().map((pair) => badge(pair, "info"));
    fill(metadata, pairs.length > 0 && [h("small", {}, t("Sent with each message", "随每条消息发送")), pairs]);
    requestAnimationFrame(() => (log.scrollTop = log.scrollHeight));
  };
  chat.redraw();
  receive();

  return h(
    "div",
    { class: "page chat" },
    heading(
      title,
      t(
        "Try the assistant. These chats are logged, and the reports leave them out.",
        "试一试助手。这里的对话会记入日志，但不计入报表。",
      ),
      button(t("Metadata", "元数据"), () => void editMetadata()),
      button(t("New conversation", "新对话"), () => (restart(), box.querySelector("input").focus()), { icon: "add" }),
    ),
    h("div", { class: "chat-columns" }, h("section", { class: "card conversation" }, log, metadata, box), side),
  );
}
