// Sends the visitor's messages in order and once, and takes in what comes back.

import { History, randomId } from "./history.js";

const RETRY_SECONDS = [1, 3, 6];
const LONGEST_PAUSE_SECONDS = 20;
// A message that an earlier page left unsent for longer waits for the visitor to send it again.
const RESEND_SECONDS = 120;

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const isSending = (item) => item.status === "sending";
const lastReply = (state) => state?.items.filter((item) => item.turn_id).pop();

/** Two tabs may both bring the same item. */
function append(state, item) {
  const isNew = !state.items.some(({ id }) => id === item.id);
  if (isNew) state.items.push(item);
  if (isNew && item.from !== "user") state.unread += 1;
}

export class Conversation {
  constructor(endpoint, key, minutes, onchange) {
    this.history = new History(key, minutes, () => (this.listen(), onchange()));
    // `trouble` is the error that keeps an agent's messages from coming.
    Object.assign(this, { endpoint, onchange, identified: null, sending: false, listening: null, trouble: null });
  }

  get state() {
    return this.history.state;
  }

  /** Finds out who is signed in. Anyone else's conversation is out of sight. */
  identify() {
    this.identified = this.endpoint.identify().then((user) => this.history.belongTo(user));
    this.identified.catch(() => (this.identified = null));
    return this.identified;
  }

  ready() {
    return this.identified ?? this.identify();
  }

  /** Deletes anyone else's conversation. Only a page that has just learnt who is signed in may: a tab can be stale. */
  async signIn() {
    await this.identify();
    if (!this.state) this.history.clear();
    this.flush();
  }

  /** For a page that comes into view, or goes out of it. */
  async resume() {
    if (this.history.stored.get()) await this.ready();
    this.history.onchange();
    this.flush();
  }

  /** A token that has expired, or a session that the server no longer knows, is replaced. */
  async call(id, name, request, stop, mayRenew = true) {
    try {
      if (this.state?.id === id && !this.state.session) {
        const { session } = await this.endpoint.call("session", {});
        this.history.change(id, (state) => (state.session ||= session));
      }
      if (this.state?.id !== id) throw Object.assign(new Error("The conversation has ended."), { refusal: "ABORTED" });
      return await this.endpoint.call(name, { ...request, session: this.state.session }, stop);
    } catch (error) {
      if (!mayRenew || !["UNAUTHENTICATED", "NOT_FOUND"].includes(error.refusal)) throw error;
      if (error.refusal === "UNAUTHENTICATED") await this.identify();
      else this.history.change(id, (state) => (state.session = ""));
      return this.call(id, name, request, stop, false);
    }
  }

  /** `offeredIn` is the turn whose button was pressed. */
  async send(text, offeredIn = "") {
    await this.ready();
    this.history.change(this.history.begun().id, (state) => {
      const seen = lastReply(state)?.turn_id;
      append(state, { id: randomId(), from: "user", text, offeredIn, seen, status: "sending", at: Date.now() });
    });
    this.flush();
  }

  sendAgain(item) {
    this.update(item, { status: "sending", at: Date.now() });
    this.flush();
  }

  update({ id }, changes) {
    if (!this.state) return;
    this.history.change(this.state.id, ({ items }) => Object.assign(items.find((one) => one.id === id) ?? {}, changes));
  }

  async flush() {
    if (this.sending) return;
    this.sending = true;
    for (let item; (item = this.state?.items.find(isSending)); ) {
      const { id } = this.state;
      try {
        if (Date.now() - item.at > 1000 * RESEND_SECONDS) throw new Error("The message is too old.");
        const reply = await this.ask(id, item);
        this.history.change(id, (state) => {
          state.items.filter((one) => one.id === item.id).forEach((one) => (one.status = "sent"));
          if (reply.body.length) append(state, { ...reply, id: `${item.id}-reply`, from: "bot" });
          if (reply.outcome === "handoff") state.handoff = item.id;
        });
      } catch ({ refusal }) {
        // Those behind it must not overtake it.
        const fail = (one) => Object.assign(one, { status: "failed", refusal });
        this.history.change(id, (state) => state.items.filter(isSending).forEach(fail));
      }
    }
    this.sending = false;
  }

  /** Every attempt has the same request_id, so nothing is done twice. */
  async ask(id, item) {
    // A "yes" that was typed before the latest question came is no answer to it.
    const early = item.seen !== lastReply(this.state)?.turn_id;
    const request = { text: item.text, request_id: item.id, reply_to: item.offeredIn, early };
    request.time_zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    for (const seconds of RETRY_SECONDS) {
      try {
        return await this.call(id, "ask", request);
      } catch (error) {
        if (error.refusal && error.refusal !== "UNAVAILABLE") throw error;
        await pause(seconds);
      }
    }
    return this.call(id, "ask", request);
  }

  /** Only a page in view, whose conversation is with a person, holds a request open. Any other catches up later. */
  async listen() {
    const isWanted = () => this.state?.handoff && !document.hidden;
    if (!isWanted()) return this.listening?.abort();
    if (this.listening) return;
    for (let failures = 0; isWanted(); ) {
      const { id, after, handoff } = this.state;
      const stop = (this.listening = new AbortController());
      try {
        // After a failure it does not wait, so that the visitor soon sees that all is well again.
        const { messages, open } = await this.call(id, "receive", { after, wait: !failures }, stop);
        failures = 0;
        this.trouble = null;
        this.history.change(id, (state) => {
          for (const message of messages) append(state, { ...message, id: String(message.number) });
          state.after = Math.max(state.after, ...messages.map(({ number }) => number));
          // The visitor may have asked for a person again meanwhile.
          if (!open && state.handoff === handoff) state.handoff = "";
        });
      } catch (error) {
        if (stop.signal.aborted) continue;
        if (++failures > 1) this.trouble = error;
        this.onchange();
        await pause(Math.min(2 ** (failures - 1), LONGEST_PAUSE_SECONDS) * (0.5 + Math.random() / 2));
      }
    }
    this.listening = null;
  }

  async rate(item, rating) {
    this.update(item, { rating });
    await this.call(this.state?.id, "feedback", { turn_id: item.turn_id, rating }).catch(() =>
      this.update(item, { rating: "" }),
    );
  }

  /** What is typed for a task or for a person is not sent until the visitor sends it. */
  async suggestions(text) {
    await this.ready();
    const state = this.history.begun();
    if (state.handoff || lastReply(state)?.outcome === "prompted") return [];
    return (await this.call(state.id, "suggest", { text })).suggestions;
  }

  markRead() {
    if (this.state?.unread) this.history.change(this.state.id, (state) => (state.unread = 0));
  }

  /** An agent who has the old conversation is freed from it. */
  restart() {
    if (this.state?.handoff) this.call(this.state.id, "leave", {}).catch(() => {});
    this.history.clear();
  }
}
