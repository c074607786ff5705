// The conversation of this tab. It outlives the page and a reload, so that one can mend an answer and come back.

import { call } from "../api.js";
import { receiveInChat } from "../inbox/trying.js";
import { t } from "../language.js";
import { newId } from "../ui/dom.js";

const STORED = "botmux.chat";
// Well inside the browser's quota, even with long answers.
const KEPT_CHARACTERS = 1_000_000;

function restored() {
  const { session = "", turns = [], metadata = {} } = JSON.parse(sessionStorage.getItem(STORED)) ?? {};
  const message = t("The page was reloaded before the reply came.", "收到回复之前页面已重新加载。");
  for (const turn of turns) turn.error = turn.reply || turn.message ? null : { message };
  return { session, turns, metadata, selected: turns.findLast((turn) => turn.reply) };
}

export const chat = { ...restored(), sending: Promise.resolve(), redraw: () => {} };

export function remember() {
  let size = 0;
  const tooOld = chat.turns.findLastIndex((turn) => (size += JSON.stringify(turn).length) > KEPT_CHARACTERS);
  const { session, metadata } = chat;
  sessionStorage.setItem(STORED, JSON.stringify({ session, metadata, turns: chat.turns.slice(tooOld + 1) }));
}

export function update(changes = {}) {
  Object.assign(chat, changes);
  remember();
  chat.redraw();
}

let receiving = null;

/** Follows a hand-off that has not ended. Each conversation is followed once, however often the page is opened. */
export async function receive() {
  const last = chat.turns.findLast((turn) => turn.reply?.handoff || turn.message?.last);
  if (!last?.reply || receiving === chat.session) return;
  const session = (receiving = chat.session);
  await receiveInChat(chat, (message) => (chat.turns.push({ message }), update()));
  if (receiving === session) receiving = null;
}

/** Messages go out one after another. One that is sent again keeps its id, so it is not acted on twice. */
export function deliver(turn) {
  const request = {
    text: turn.text,
    session_id: (chat.session ||= newId()),
    request_id: turn.id,
    reply_to: turn.replyTo,
    metadata: chat.metadata,
    explain: true,
  };
  turn.error = null;
  update();
  chat.sending = chat.sending.then(async () => {
    try {
      turn.reply = await call("ask_as_test", request);
      if (chat.turns.includes(turn)) chat.selected = turn;
      receive();
    } catch (error) {
      turn.error = error;
    }
    update();
  });
}

export function send(message, replyTo = "") {
  chat.turns.push({ id: newId(), text: message, replyTo });
  deliver(chat.turns.at(-1));
}

export const restart = () => update({ session: "", turns: [], selected: null });
