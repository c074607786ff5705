// Makes elements. A string always becomes text, never markup.

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function set(element, name, value) {
  if (name === "style") Object.entries(value).forEach(([property, to]) => element.style.setProperty(property, to));
  else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name === "class" || name === "role" || name.includes("-") || element instanceof SVGElement) {
    element.setAttribute(name, value);
  } else element[name] = value;
}

function made(element, properties, children) {
  element.append(...nodes(children));
  for (const [name, value] of Object.entries(properties))
    if (value !== false && value != null) set(element, name, value);
  return element;
}

export const h = (tag, properties = {}, ...children) => made(document.createElement(tag), properties, children);

export const svg = (tag, attributes = {}, ...children) =>
  made(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (element, ...children) => element.replaceChildren(...nodes(children));

/** What a user or an operator wrote: it keeps its line breaks, and its direction stays its own. */
export const text = (content, classes = "") => h("div", { class: `text ${classes}` }, content);

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Runs `work` once typing has paused. */
export function debounced(work, milliseconds = 150) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

/** For a session or a request. `crypto.randomUUID` is missing on a page that is served without TLS. */
export const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16)).join("");
