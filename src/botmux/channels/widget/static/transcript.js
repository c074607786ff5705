// Draws the messages. Each is added once and then changed in place, so a screen reader reads it once and focus stays.

import { built, element, iconButton } from "./elements.js";

// A visitor who has scrolled further up than this is reading, and is left there.
const NEAR_END_PIXELS = 80;

export function transcript(conversation, words, settings, onsend) {
  const messages = element("div");
  const dots = element("div", { class: "typing", role: "img", "aria-label": words.typing });
  dots.append(element("i"), element("i"), element("i"));
  const log = element("div", { class: "log", role: "log", tabindex: 0, "aria-label": words.conversation });
  const views = new Map();

  const speaker = (from) => element("span", { class: from === "agent" ? "speaker" : "unseen" }, `${words[from]} `);

  function buttonsOf({ buttons, turn_id }) {
    const button = (text) => element("button", { type: "button", onclick: () => onsend(text, turn_id) }, text);
    return buttons?.length > 0 && element("div", { class: "buttons" }, buttons.map(button));
  }

  function userView(item) {
    const problem = element("span");
    const onclick = () => (log.focus(), conversation.sendAgain(item));
    const again = element("button", { type: "button", onclick }, words.again);
    const failure = element("p", { class: "failure", hidden: "" }, problem, again);
    const said = element("div", { class: "bubble", dir: "auto" }, item.text);
    function update({ status, refusal }) {
      const text = `${words.notSent} ${words.problems[refusal] ?? ""}`;
      if (problem.textContent !== text) problem.textContent = text;
      failure.hidden = status !== "failed";
    }
    return { node: element("div", { class: "message user" }, speaker("user"), said, failure), update };
  }

  function replyView(item) {
    const thumb = (rating) =>
      iconButton("thumb", words[rating], { class: rating, onclick: () => conversation.rate(item, rating) });
    const thumbs = item.thumbs ? ["up", "down"].map(thumb) : [];
    const node = element(
      "div",
      { class: `message ${item.from}` },
      item.from !== "notice" && speaker(item.from),
      element("div", { class: "bubble", dir: "auto", lang: item.language }, item.body.map(built)),
      item.thumbs && element("div", { class: "thumbs", "aria-live": "off" }, thumbs),
      buttonsOf(item),
    );
    const update = ({ rating }) => thumbs.forEach((one) => one.setAttribute("aria-pressed", one.className === rating));
    return { node, update };
  }

  log.append(replyView({ from: "bot", body: [settings.greeting], buttons: settings.buttons }).node, messages, dots);

  function draw() {
    const { items = [], handoff } = conversation.state ?? {};
    const wasAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_END_PIXELS;
    const kept = new Set(items.map(({ id }) => id));
    for (const [id, { node }] of views) if (!kept.has(id)) views.delete(id) && node.remove();
    const added = items.filter(({ id }) => !views.has(id));
    for (const item of added) {
      views.set(item.id, item.from === "user" ? userView(item) : replyView(item));
      messages.append(views.get(item.id).node);
    }
    items.forEach((item) => views.get(item.id).update(item));
    dots.hidden = Boolean(handoff) || !items.some(({ status }) => status === "sending");
    const isAwaited = added.some(({ from }) => from === "user" || from === "bot");
    if (isAwaited || (wasAtEnd && (added.length || items.at(-1)?.status === "failed"))) showLast();
  }

  /** A long answer is shown from its beginning. */
  function showLast() {
    log.scrollTop = (messages.lastChild?.offsetTop ?? 0) - 12;
  }

  return { node: log, draw, showLast };
}
