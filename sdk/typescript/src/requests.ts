import { randomUUID } from "node:crypto";

import { AskRequest } from "./generated/botmux/v1/router.js";

/** The fields of AskRequest beside the text. */
export type AskOptions = Partial<Omit<AskRequest, "text">>;

/** With both ids set, a repeat gets the first reply and does nothing twice. */
export function askRequest(text: string, options: AskOptions): AskRequest {
  const sessionId = options.sessionId || randomUUID();
  return AskRequest.fromPartial({ ...options, text, sessionId, requestId: options.requestId || randomUUID() });
}
