import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import * as grpc from "@grpc/grpc-js";

import { Call } from "./call.js";
import {
  type AskResponse,
  FeedbackRequest,
  ForgetSessionRequest,
  ForgetUserRequest,
  type HandoffMessage,
  ReceiveRequest,
  RouterServiceClient,
  SuggestRequest,
} from "./generated/botmux/v1/router.js";
import { type AskOptions, askRequest } from "./requests.js";

/** Each is the PEM itself, not a file's name. */
export interface Tls {
  /** The authority that signed the router's certificate. Default: those that Node.js trusts. */
  ca?: string | Buffer;
  /** For mutual TLS. */
  cert?: string | Buffer;
  key?: string | Buffer;
}

export interface ClientOptions {
  apiKey?: string;
  /** For each call or event, retries included. Default: 30,000. */
  timeoutMs?: number;
  tls?: Tls | boolean;
}

export interface CallOptions {
  /** In place of the client's. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

type Unary<Request, Response> = (
  request: Request,
  metadata: grpc.Metadata,
  options: grpc.CallOptions,
  callback: (error: grpc.ServiceError | null, response: Response) => void,
) => grpc.ClientUnaryCall;

// Every turn carries a session id and a request id, so a repeat gets the first reply. The other calls are idempotent.
const RETRY = {
  maxAttempts: 4,
  initialBackoff: "0.2s",
  maxBackoff: "2s",
  backoffMultiplier: 3,
  retryableStatusCodes: ["UNAVAILABLE"],
};
const CHANNEL: grpc.ChannelOptions = {
  "grpc.service_config": JSON.stringify({
    methodConfig: [{ name: [{}], retryPolicy: RETRY }],
    // Where the name has several addresses, as a headless Service has, all are used and new ones are found.
    loadBalancingConfig: [{ round_robin: {} }],
  }),
  "grpc.dns_min_time_between_resolutions_ms": 1000,
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 1000,
};
// Shorter than the time after which proxies usually drop a silent request.
const WAIT_SECONDS = 25;
const PAUSE_MS = 1000;
const PASSING = [grpc.status.UNAVAILABLE, grpc.status.DEADLINE_EXCEEDED, grpc.status.RESOURCE_EXHAUSTED];

function credentials(tls: Tls | boolean = false): grpc.ChannelCredentials {
  if (!tls) return grpc.credentials.createInsecure();
  const { ca, key, cert }: Tls = tls === true ? {} : tls;
  const [authority, privateKey, chain] = [ca, key, cert].map((pem) => (pem ? Buffer.from(pem) : null));
  return grpc.credentials.createSsl(authority, privateKey, chain);
}

/** Calls a botmux router. A failed call rejects with a ServiceError, whose `code` is a `status`. */
export class Client {
  readonly #stub: RouterServiceClient;
  readonly #metadata = new grpc.Metadata();
  readonly #timeoutMs: number;

  constructor(address = "127.0.0.1:50051", options: ClientOptions = {}) {
    const key = options.apiKey?.trim();
    if (key) {
      // gRPC's own complaint would quote the key.
      if (!/^[ -~]+$/.test(key)) throw new TypeError("An API key is one line of printable ASCII.");
      this.#metadata.set("authorization", `Bearer ${key}`);
    }
    this.#stub = new RouterServiceClient(address, credentials(options.tls), CHANNEL);
    this.#timeoutMs = options.timeoutMs ?? 30_000;
  }

  /** One turn. Pass the reply's `sessionId` to go on with the conversation. */
  ask(text: string, options: AskOptions & CallOptions = {}): Promise<AskResponse> {
    return this.#call(this.#stub.ask, askRequest(text, options), options);
  }

  /** A conversation on one stream. Close it when it is over. */
  converse(options: AskOptions & Pick<CallOptions, "timeoutMs"> = {}): Call {
    return new Call(() => this.#stub.converse(this.#metadata), options, options.timeoutMs ?? this.#timeoutMs);
  }

  /**
   * An agent's replies and the notices of a hand-off, each once and in order, until the caller stops or aborts.
   * It waits through outages. `after` is the number of the last message that the user has seen.
   */
  async *receive(
    sessionId: string,
    options: Partial<Omit<ReceiveRequest, "sessionId" | "waitSeconds">> & CallOptions = {},
  ): AsyncGenerator<HandoffMessage, void> {
    const request = ReceiveRequest.fromPartial({ ...options, sessionId, waitSeconds: WAIT_SECONDS });
    const { signal, timeoutMs = this.#timeoutMs } = options;
    const waiting = { signal, timeoutMs: 1000 * WAIT_SECONDS + timeoutMs };
    for (;;) {
      const response = await this.#call(this.#stub.receive, request, waiting).catch((error: grpc.ServiceError) => {
        if (signal?.aborted || !PASSING.includes(error.code)) throw error;
        return sleep(PAUSE_MS, undefined, { signal });
      });
      for (const message of response?.messages ?? []) {
        request.after = message.number;
        yield message;
      }
    }
  }

  /** Records a thumb for a reply, or the candidate that the user picked. */
  async feedback(
    { sessionId, turnId }: Pick<AskResponse, "sessionId" | "turnId">,
    options: Partial<Omit<FeedbackRequest, "sessionId" | "turnId">> & CallOptions,
  ): Promise<void> {
    await this.#call(this.#stub.feedback, FeedbackRequest.fromPartial({ ...options, sessionId, turnId }), options);
  }

  /** Questions to offer while a user types. */
  async suggest(text: string, options: Partial<Omit<SuggestRequest, "text">> & CallOptions = {}): Promise<string[]> {
    const request = SuggestRequest.fromPartial({ ...options, text });
    return (await this.#call(this.#stub.suggest, request, options)).suggestions;
  }

  /** Takes a session back from a person. False if it was not with one. */
  async release(sessionId: string, options: CallOptions = {}): Promise<boolean> {
    return (await this.#call(this.#stub.releaseSession, { sessionId, requestId: randomUUID() }, options)).released;
  }

  /** Deletes all that a conversation left. */
  async forget(sessionId: string, options: { userId?: string } & CallOptions = {}): Promise<void> {
    await this.#call(this.#stub.forgetSession, ForgetSessionRequest.fromPartial({ ...options, sessionId }), options);
  }

  /** Deletes all that a user's conversations left. */
  async forgetUser(userId: string, options: CallOptions = {}): Promise<void> {
    await this.#call(this.#stub.forgetUser, ForgetUserRequest.fromPartial({ userId }), options);
  }

  close(): void {
    this.#stub.close();
  }

  #call<Request, Response>(method: Unary<Request, Response>, request: Request, options: CallOptions): Promise<Response> {
    const { signal, timeoutMs = this.#timeoutMs } = options;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const cancel = () => call.cancel();
      const deadline = Date.now() + timeoutMs;
      const call = method.call(this.#stub, request, this.#metadata, { deadline }, (error, response) => {
        signal?.removeEventListener("abort", cancel);
        if (error) reject(signal?.aborted ? signal.reason : error);
        else resolve(response);
      });
      signal?.addEventListener("abort", cancel);
    });
  }
}
