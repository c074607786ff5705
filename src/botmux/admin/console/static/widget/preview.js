// The widget itself, in a frame. It talks through the console's calls, so it works while the public endpoint is off.

import { call } from "../api.js";
import { randomId } from "../embedded/history.js";
import { widget } from "../embedded/panel.js";

const WAIT_SECONDS = 20;

export function preview(settings, css) {
  const calls = {
    session: () => ({ session: randomId() + randomId() }),
    async ask({ session, early, ...ask }) {
      return (await call("ask_in_preview", { ask: { ...ask, session_id: session } })).shown;
    },
    async receive({ session, after }) {
      if (!host.isConnected) return { messages: [], open: false };
      return (await call("receive_in_preview", { session_id: session, after, wait_seconds: WAIT_SECONDS })).shown;
    },
    suggest: ({ session, text }) => call("suggest", { text, session_id: session, metadata: { channel: "widget" } }),
    feedback: () => ({}),
    leave: () => ({}),
  };
  const endpoint = { identify: async () => "", call: async (name, request) => calls[name](request) };
  const { host, open } = widget(settings, css, endpoint);
  open({ quietly: true });
  return host;
}
