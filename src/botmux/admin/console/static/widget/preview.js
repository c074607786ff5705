// The widget itself, in a frame. It talks through the console's calls, so it works while the public endpoint is off.

import { call } from "../api.js";
import { randomId } from "../embedded/history.js";
import { widget } from "../embedded/panel.js";

const metadata = { channel: "widget" };
const CALLS = {
  session: () => ({ session: randomId() + randomId() }),
  async ask({ session, early, ...request }) {
    // No agent is to be called for a preview.
    const asked = { ...request, session_id: session, metadata, handoff_mode: "HANDOFF_MODE_OWN" };
    const reply = await call("ask_as_test", asked);
    return (await call("render_reply", { reply })).shown;
  },
  suggest: ({ session, text }) => call("suggest", { text, metadata, session_id: session }),
  feedback: () => ({}),
  async receive({ session }) {
    await call("release_session", { session_id: session });
    return { messages: [], open: false };
  },
  leave: () => ({}),
};
const endpoint = {
  identify: async () => "",
  call: async (name, request) => CALLS[name](request),
};

export function preview(settings, css) {
  const { host, open } = widget(settings, css, endpoint);
  open({ quietly: true });
  return host;
}
