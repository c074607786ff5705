// Lets the Chat page be the customer of a hand-off, so that one person can try the inbox.

import { call } from "../api.js";
import { pause } from "../ui/dom.js";

const WAIT_SECONDS = 20;
const RETRY_MILLISECONDS = 2000;

/** Gives `show` each message of the chat's hand-off, until that ends or the chat starts over. */
export async function receiveInChat(chat, show) {
  const session_id = chat.session;
  while (chat.session === session_id) {
    const after = chat.turns.findLast((turn) => turn.message)?.message.number;
    const request = { session_id, after, wait_seconds: WAIT_SECONDS };
    const response = await call("receive_as_test", request).catch(() => pause(RETRY_MILLISECONDS));
    if (chat.session !== session_id) return;
    for (const message of response?.messages ?? []) {
      show(message);
      if (message.last) return;
    }
  }
}
