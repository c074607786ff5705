// Makes elements. A string always becomes text, never markup.

const ICONS = {
  chat: "M12 3.5c5 0 9 3.4 9 7.7s-4 7.7-9 7.7q-1.3 0-2.5-.3L5 20.5l.9-3.7C4 15.4 3 13.4 3 11.2 3 6.9 7 3.5 12 3.5",
  collapse: "m6 9.5 6 6 6-6",
  restart: "M4 5v5h5M4.5 10a8 8 0 1 1 .3 5",
  send: "M12 19V5m-6 6 6-6 6 6",
  thumb: "M4 11h4v9H4zm4 0 3.5-7.5q3.5.5 2.5 4l-.5 2h5q2.3.2 2 2.5l-1.3 6.4Q18.8 20 17 20H8",
};

function filledIn(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value != null) made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(Boolean));
  return made;
}

export const element = (tag, attributes = {}, ...children) =>
  filledIn(document.createElement(tag), attributes, children);

const shape = (tag, attributes, ...children) =>
  filledIn(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const picture = (name) =>
  shape("svg", { class: name, viewBox: "0 0 24 24", "aria-hidden": true }, shape("path", { d: ICONS[name] }));

export const iconButton = (name, label, attributes) =>
  element("button", { type: "button", title: label, "aria-label": label, ...attributes }, picture(name));

/** A node of the tree that the server made of a reply. It has chosen the tags, and checked the addresses. */
export function built(node) {
  if (typeof node === "string") return node;
  const { tag, href, number, children } = node;
  const link = href && { href, target: /^http/i.test(href) ? "_blank" : null, rel: "noopener noreferrer" };
  return element(tag, { ...link, [tag === "ol" ? "start" : "value"]: number }, children.map(built));
}
