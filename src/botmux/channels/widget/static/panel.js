// The bubble in the page's corner, and the window that it opens.

import { composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { element, iconButton, picture } from "./elements.js";
import { Stored } from "./history.js";
import { transcript } from "./transcript.js";
import { WORDS } from "./words.js";

const PHONE = "(max-width: 520px), (max-height: 480px)";

/** Black or white, whichever has more contrast by WCAG's formula. */
function inkOn(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((pair) => ((parseInt(pair, 16) / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
}

/** The bot's settings in one language. */
export function inLanguage(settings, language) {
  const worded = (wording) => wording[language] ?? Object.values(wording)[0];
  const { title, greeting, buttons } = settings;
  return { ...settings, language, title: worded(title), greeting: worded(greeting), buttons: buttons.map(worded) };
}

function shadowOf(host, css) {
  const root = host.attachShadow({ mode: "open" });
  // Unlike a style element, this needs nothing of the page's Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];
  // The page cannot see that these are typed into a field, and would take them for its shortcuts.
  for (const name of ["keydown", "keypress", "keyup"]) root.addEventListener(name, (event) => event.stopPropagation());
  return root;
}

/** With no `key` nothing is stored, and the window never covers the page: that is the console's preview. */
export function widget(settings, css, endpoint, key) {
  const [words, host, phone] = [WORDS[settings.language], element("botmux-widget"), matchMedia(PHONE)];
  const wasOpen = new Stored("sessionStorage", key);
  const conversation = new Conversation(endpoint, key, settings.minutes, draw);
  const send = (text, offeredIn) => conversation.send(text, offeredIn).then(() => true, unreachable);
  const log = transcript(conversation, words, settings, send);
  const input = composer(conversation, words, send);
  const status = element("p", { class: "status", role: "status" });
  const badge = element("span", { class: "badge", "aria-hidden": true });
  const news = element("span", { class: "unseen", role: "status" });
  const launcher = element("button", { type: "button", class: "launcher", "aria-haspopup": "dialog" });
  launcher.append(picture("chat"), picture("collapse"), badge);
  launcher.addEventListener("click", () => (dialog.open ? close() : open()));
  const dialog = element(
    "dialog",
    { "aria-labelledby": "title", onclose: draw, onkeydown: (event) => event.key === "Escape" && close() },
    element(
      "header",
      {},
      element("h2", { id: "title" }, settings.title),
      iconButton("restart", words.restart, { onclick: restart }),
      iconButton("collapse", words.close, { onclick: close }),
    ),
    log.node,
    status,
    input.node,
  );
  const frame = element("div", { class: "frame", lang: words.tag }, launcher, dialog, news);
  const coversPage = () => Boolean(key) && phone.matches;
  let user = null;

  function unreachable(error) {
    console.warn("botmux: botmuxToken failed", error);
    status.textContent = words.notSent;
  }

  function draw() {
    // Nor may the next user see what the last one had begun to type.
    if (user !== null && user !== conversation.history.user) input.clear();
    user = conversation.history.user;
    log.draw();
    const { unread = 0, handoff } = conversation.state ?? {};
    const waiting = !dialog.open && unread ? words.unread(unread) : "";
    const trouble = handoff && conversation.trouble;
    setWords(status, trouble ? (words.problems[trouble.refusal] ?? words.reconnecting) : "");
    setWords(news, waiting);
    setWords(badge, waiting && String(unread));
    launcher.setAttribute("aria-label", `${dialog.open ? words.close : words.open} ${waiting}`.trim());
    launcher.setAttribute("aria-expanded", dialog.open);
    if (dialog.open && !document.hidden) conversation.markRead();
  }

  /** A live region is read out whenever it is written to. */
  function setWords(node, text) {
    if (node.textContent !== text) node.textContent = text;
  }

  /** A phone's keyboard covers a part of the page, without making it any smaller. */
  function fit() {
    const { offsetTop, height, scale } = visualViewport;
    const shownBottom = log.node.scrollTop + log.node.clientHeight;
    frame.classList.toggle("phone", coversPage());
    frame.style.setProperty("--top", `${scale > 1 ? 0 : offsetTop}px`);
    frame.style.setProperty("--height", `${height * scale}px`);
    log.node.scrollTop = shownBottom - log.node.clientHeight;
  }

  /** `quietly` leaves the focus where it is. */
  function open({ quietly = false } = {}) {
    if (coversPage() && !dialog.open) dialog.showModal();
    dialog.open = true;
    wasOpen.set(!coversPage());
    draw();
    log.showLast();
    // On a phone the keyboard would hide the greeting.
    if (!quietly) (coversPage() ? log.node : input.box).focus();
    conversation.ready().catch(() => {}); // The first message tries again, and says if it fails.
  }

  function close() {
    dialog.close();
    wasOpen.set(false);
    draw();
    launcher.focus();
  }

  function restart() {
    if (conversation.state?.handoff && !confirm(words.leave)) return;
    conversation.restart();
    input.clear();
  }

  function start() {
    fit();
    // A visitor who has not chatted costs the site no token.
    if (conversation.history.stored.get()) conversation.signIn();
    if (wasOpen.get() && !coversPage()) open({ quietly: true });
    draw();
  }

  frame.style.setProperty("--accent", settings.colour);
  frame.style.setProperty("--on-accent", inkOn(settings.colour));
  shadowOf(host, css).append(frame);
  return { host, conversation, start, fit, open, close };
}
