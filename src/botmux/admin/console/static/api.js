// Calls the server. The admin key is sent as a header, never as a cookie, so no other page can borrow it.

import { locale, t } from "./language.js";
import { askForKey } from "./sign-in.js";

const KEY = "botmux.key";
let signingIn = null;

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const forgetKey = () => sessionStorage.removeItem(KEY);

async function send(method, request, key) {
  try {
    const response = await fetch(`v1/${method}`, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        "Accept-Language": locale(),
        ...(key && { Authorization: `Bearer ${key}` }),
      },
      body: JSON.stringify(request),
    });
    return { ok: response.ok, body: await response.json() };
  } catch {
    const message = t(
      "The server did not answer. Is botmux serve still running?",
      "服务器没有响应。botmux serve 还在运行吗？",
    );
    return { ok: false, body: { code: "UNAVAILABLE", message } };
  }
}

const failure = ({ code, message }) => Object.assign(new Error(message), { code });

async function tryKey(key) {
  const { ok, body } = await send("get_overview", {}, key);
  if (body.code === "UNAVAILABLE") throw failure(body);
  if (ok) sessionStorage.setItem(KEY, key);
  return ok;
}

/** A call that lacks the key waits for the sign-in and is sent again, so nothing that was typed is lost. */
export async function call(method, request = {}) {
  const { ok, body } = await send(method, request, sessionStorage.getItem(KEY));
  if (ok) return body;
  if (body.code !== "UNAUTHENTICATED") throw failure(body);
  signingIn ??= askForKey(tryKey).finally(() => (signingIn = null));
  await signingIn;
  return call(method, request);
}
