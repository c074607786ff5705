// The box to type in, with suggestions above it.

import { element, iconButton } from "./elements.js";

const LONGEST_MESSAGE = 2000;
// Suggestions are for the start of a question.
const LONGEST_START = 80;
const TYPING_PAUSE_MILLISECONDS = 250;

/** `onsend` says whether it took the message. */
export function composer(conversation, words, onsend) {
  const list = element("ul", { id: "suggestions", role: "listbox", "aria-label": words.suggestions, hidden: "" });
  const box = element("textarea", {
    rows: 1,
    dir: "auto",
    maxlength: LONGEST_MESSAGE,
    placeholder: words.placeholder,
    enterkeyhint: "send",
    "aria-label": words.message,
    "aria-autocomplete": "list",
    "aria-controls": "suggestions",
    oninput: typed,
    oncompositionend: typed,
    onkeydown: pressed,
    onblur: () => offer([]),
  });
  // Pressing it or a suggestion leaves the focus in the box, and so a phone's keyboard open.
  const onmousedown = (event) => event.preventDefault();
  const button = iconButton("send", words.send, { class: "send", onmousedown, onclick: () => submit(box.value) });
  let [active, timer, latest] = [-1, 0, 0];

  function activate(place) {
    active = place;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === place));
    box.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  /** It also drops the suggestions that are on their way. */
  function offer(questions) {
    clearTimeout(timer);
    latest += 1;
    const option = (text, place) =>
      element("li", { id: `suggestion-${place}`, role: "option", onmousedown, onclick: () => submit(text) }, text);
    list.replaceChildren(...questions.map(option));
    list.hidden = !questions.length;
    activate(-1);
  }

  function setText(text) {
    if (box.value !== text) box.value = text;
    box.style.height = "auto";
    box.style.height = text && `${box.scrollHeight}px`;
  }

  function typed(event) {
    const [text, mine] = [box.value.trim(), ++latest];
    setText(box.value);
    clearTimeout(timer);
    activate(-1);
    if (event.isComposing) return;
    if (text.length < 2 || text.length > LONGEST_START) return offer([]);
    timer = setTimeout(async () => {
      const questions = await conversation.suggestions(text).catch(() => []);
      if (mine === latest) offer(questions);
    }, TYPING_PAUSE_MILLISECONDS);
  }

  async function submit(text) {
    if (!text.trim()) return;
    clear();
    if (!(await onsend(text.trim()))) setText(text);
  }

  function pressed(event) {
    // These keys belong to an input method. Safari ends the composition first, and shows it only by the code.
    if (event.isComposing || event.keyCode === 229) return event.stopPropagation();
    const count = list.children.length;
    if (event.key === "Enter" && !event.shiftKey) submit(list.children[active]?.textContent ?? box.value);
    else if (event.key === "ArrowDown" && count) activate((active + 1) % count);
    else if (event.key === "ArrowUp" && count) activate((Math.max(active, 0) + count - 1) % count);
    else if (event.key === "Escape" && count) offer([]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function clear() {
    setText("");
    offer([]);
  }

  return { node: element("div", { class: "composer" }, list, box, button), box, clear };
}
