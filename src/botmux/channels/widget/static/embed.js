// Puts the widget on the page whose script tag loaded it.

import { Endpoint } from "./endpoint.js";
import { inLanguage, widget } from "./panel.js";

function languageOf(asked, spoken) {
  const named = (tag) => (tag.toLowerCase().startsWith("zh") ? "zh" : "en");
  if (asked) return named(asked);
  const wanted = named(document.documentElement.lang || navigator.language);
  return spoken.includes(wanted) ? wanted : spoken[0];
}

export function embed(defaults, css) {
  const { src, dataset } = document.currentScript;
  // Libraries such as Turbo replace the body and run its scripts again, perhaps for another user.
  if (window.botmux?.identify) return void window.botmux.identify(dataset.token);
  const settings = inLanguage(defaults, languageOf(dataset.language, defaults.languages));
  settings.title = dataset.title || settings.title;
  settings.greeting = dataset.greeting || settings.greeting;
  if (/^#[0-9a-f]{6}$/i.test(dataset.colour)) settings.colour = dataset.colour;
  const base = new URL(".", src);
  let token = dataset.token;
  const endpoint = new Endpoint(base, () => (window.botmuxToken ? window.botmuxToken() : token));
  const { host, conversation, start, fit, open, close } = widget(settings, css, endpoint, `botmux ${base}`);
  window.botmux = { open: () => open(), close, identify };

  function identify(newToken) {
    token = newToken;
    if (!host.isConnected) document.body?.append(host);
    return conversation.signIn();
  }

  function attach() {
    document.body.append(host);
    start();
    for (const name of ["resize", "scroll"]) visualViewport.addEventListener(name, fit);
    document.addEventListener("visibilitychange", () => conversation.resume());
    // A page that comes back from the browser's cache may be that of someone who has since signed out.
    addEventListener("pageshow", (event) => event.persisted && conversation.resume());
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", attach);
  else attach();
}
