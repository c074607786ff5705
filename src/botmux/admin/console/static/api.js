// Calls the server. A token or the admin key is sent as a header, never as a cookie, so no other page can borrow it.

import { locale, t } from "./language.js";
import { askToSignIn } from "./sign-in.js";

// The admin key never expires, so only its tab keeps it. An account's token serves every tab.
const KEY = "botmux.key";
const TOKEN = "botmux.token";
const stored = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(TOKEN);
const deviceOf = (name) => `botmux.device.${name.trim().normalize("NFKC").toLowerCase()}`;
// Read once, so that a sign-in in another tab does not change who acts in this one.
let credential = stored();
let signingIn = null;

/** Who is signed in: their `name`, their `role` and the `calls` that it allows. */
export let caller = null;
/** Whether their role allows a call, as in: may("add_entry") && button(…). The server checks it all the same. */
export const may = (method) => Boolean(caller?.calls.includes(method));
export const isAdmin = () => caller?.role === "ROLE_ADMIN";
export const hasAccount = () => Boolean(caller?.name) && !caller.name.includes(":");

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

// The server's messages are worded to follow "error: ". One that begins with a file's or a setting's name stays as it is.
const asSentence = (message = "") => message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
const failure = ({ code, message }) => Object.assign(new Error(asSentence(message)), { code });

async function sendOrThrow(method, request, key) {
  const { ok, body } = await send(method, request, key);
  if (!ok) throw failure(body);
  return body;
}

async function withKey(key) {
  const { ok, body } = await send("get_caller", {}, key);
  if (body.code === "UNAVAILABLE") throw failure(body);
  if (ok) sessionStorage.setItem(KEY, key);
  return ok;
}

async function withPassword(name, password) {
  const { token, device } = await sendOrThrow("sign_in", {
    name,
    password,
    device: localStorage.getItem(deviceOf(name)),
  });
  localStorage.setItem(TOKEN, token);
  localStorage.setItem(deviceOf(name), device);
}

function forgetCredential() {
  sessionStorage.removeItem(KEY);
  if (localStorage.getItem(TOKEN) === credential) localStorage.removeItem(TOKEN);
}

/** Without the work that the pages keep for the tab, such as the chat. */
function startOver() {
  for (const name of Object.keys(sessionStorage)) if (name !== KEY) sessionStorage.removeItem(name);
  location.reload();
}

async function signInAgain() {
  const before = caller;
  forgetCredential();
  // Another tab may have signed in already, or the server may be open again.
  const { body } = await send("get_caller", {}, stored());
  if (body.code === "UNAUTHENTICATED") {
    const options = await sendOrThrow("get_sign_in_options", {});
    await askToSignIn({ ...options, name: hasAccount() ? before.name : "", withKey, withPassword });
  }
  caller = await sendOrThrow("get_caller", {}, (credential = stored()));
  // Someone else must neither see the last person's work nor finish it.
  if (before && before.name !== caller.name) await new Promise(startOver);
}

/** A call that is not signed in waits for that and is sent again, so nothing that was typed is lost. */
export async function call(method, request = {}) {
  const sent = credential;
  const { ok, body } = await send(method, request, sent);
  if (ok) return body;
  if (body.code !== "UNAUTHENTICATED") throw failure(body);
  if (sent === credential) signingIn ??= signInAgain().finally(() => (signingIn = null));
  await signingIn;
  return call(method, request);
}

export async function refreshCaller() {
  caller = await call("get_caller");
}

export async function changePassword(password, new_password) {
  const { device } = await call("change_password", { password, new_password });
  localStorage.setItem(deviceOf(caller.name), device);
}

export async function signOut() {
  await send("sign_out", {}, credential);
  forgetCredential();
  startOver();
}
