// The box to type a message in, with the FAQ's suggestions above it.

import { call } from "../api.js";
import { t } from "../language.js";
import { debounced, fill, h } from "../ui/dom.js";

/** `context` gives the session and the metadata, which decide what may be suggested. */
export function composer(send, context) {
  const list = h("ul", {
    id: "suggestions",
    class: "suggestions",
    role: "listbox",
    "aria-label": t("Suggestions", "输入建议"),
  });
  let offered = [];
  let active = -1;

  function offer(suggestions, index = -1) {
    [offered, active] = [suggestions, index];
    const option = (suggestion, at) => {
      const onmousedown = (event) => (event.preventDefault(), submit(suggestion));
      return h(
        "li",
        { id: `suggestion-${at}`, role: "option", "aria-selected": String(at === active), onmousedown },
        suggestion,
      );
    };
    fill(list, offered.map(option));
    input.ariaExpanded = String(offered.length > 0);
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `suggestion-${active}`);
  }

  function submit(message) {
    if (!message.trim()) return;
    input.value = "";
    offer([]);
    send(message.trim());
  }

  async function suggest() {
    const typed = input.value;
    // Typing goes on without them, and sending reports a server that is down.
    const reply = typed.trim() && (await call("suggest", { text: typed, ...context() }).catch(() => null));
    if (input.value === typed && document.activeElement === input) offer(reply?.suggestions ?? []);
  }

  function onkeydown(event) {
    // While a Chinese input method is open, the keys are its own.
    if (event.isComposing || !offered.length) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") offer([]);
    if (!step) return;
    event.preventDefault();
    offer(offered, ((active + 1 + step + offered.length + 1) % (offered.length + 1)) - 1);
  }

  const later = debounced(suggest);
  const input = h("input", {
    role: "combobox",
    "aria-label": t("Message", "消息"),
    "aria-controls": list.id,
    "aria-expanded": "false",
    "aria-autocomplete": "list",
    "data-first": "",
    placeholder: t("Type a message", "输入消息"),
    autocomplete: "off",
    maxLength: 2000,
    oninput: () => (offer(offered), later()),
    onblur: () => offer([]),
    onkeydown,
  });
  const onsubmit = (event) => (event.preventDefault(), submit(offered[active] ?? input.value));
  return h(
    "form",
    { class: "composer", onsubmit },
    list,
    input,
    h("button", { class: "button primary" }, t("Send", "发送")),
  );
}
