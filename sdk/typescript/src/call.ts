import { randomUUID } from "node:crypto";

import { type ClientDuplexStream, Metadata, type ServiceError, status } from "@grpc/grpc-js";

import { type Alternative, ConverseRequest, type ConverseResponse } from "./generated/botmux/v1/router.js";
import { type AskOptions, askRequest } from "./requests.js";

type Stream = ClientDuplexStream<ConverseRequest, ConverseResponse>;

interface Waiting {
  event: ConverseRequest;
  resolve(response: ConverseResponse): void;
  reject(error: Error): void;
}

type EventOptions = Pick<AskOptions, "requestId">;

function failure(code: status, details: string): ServiceError {
  return Object.assign(new Error(`${code} ${status[code]}: ${details}`), { code, details, metadata: new Metadata() });
}

/**
 * One conversation over Converse. Each method sends an event and gives its response. Every event carries all the
 * options and both ids, so one whose stream broke is sent again on a new stream.
 */
export class Call {
  readonly sessionId: string;
  readonly #connect: () => Stream;
  readonly #options: AskOptions;
  readonly #timeoutMs: number;
  // The router responds to events in the order that they were sent.
  readonly #waiting: Waiting[] = [];
  // Opened at the first event, and again after any failure. Its responses can thus never be out of step.
  #stream?: Stream;
  #closed?: Error;

  constructor(connect: () => Stream, options: AskOptions, timeoutMs: number) {
    this.sessionId = options.sessionId || randomUUID();
    this.#connect = connect;
    this.#options = { ...options, sessionId: this.sessionId };
    this.#timeoutMs = timeoutMs;
  }

  type(text: string, options: EventOptions = {}): Promise<ConverseResponse> {
    return this.#exchange(text, {}, options);
  }

  /** Each alternative is the words, and the recogniser's score if it gives one. */
  speak(alternatives: Partial<Alternative>[], options: EventOptions = {}): Promise<ConverseResponse> {
    return this.#exchange("", ConverseRequest.fromPartial({ speech: { alternatives } }), options);
  }

  press(digits: string, options: EventOptions = {}): Promise<ConverseResponse> {
    return this.#exchange("", { digits }, options);
  }

  silence(): Promise<ConverseResponse> {
    return this.#exchange("", { silence: {} }, {});
  }

  /** Events that still wait for their response are rejected. */
  close(): void {
    this.#closed = failure(status.CANCELLED, "the call was closed");
    this.#fail(this.#closed);
  }

  #exchange(text: string, fields: Partial<ConverseRequest>, { requestId }: EventOptions): Promise<ConverseResponse> {
    if (this.#closed) return Promise.reject(this.#closed);
    const late = () => this.#fail(failure(status.DEADLINE_EXCEEDED, `no response in ${this.#timeoutMs} ms`));
    const timer = setTimeout(late, this.#timeoutMs);
    return new Promise<ConverseResponse>((resolve, reject) => {
      const event = { ...fields, ask: askRequest(text, { ...this.#options, requestId }) };
      this.#send(event);
      this.#waiting.push({ event, resolve, reject });
    }).finally(() => clearTimeout(timer));
  }

  #send(event: ConverseRequest): void {
    (this.#stream ??= this.#open()).write(event);
  }

  #open(): Stream {
    const stream = this.#connect();
    let answered = false;
    const broke = (error: Error) => {
      if (stream !== this.#stream) return;
      // gRPC retries a stream only until its first response.
      if (!answered) return this.#fail(error);
      this.#drop();
      try {
        for (const { event } of this.#waiting) this.#send(event);
      } catch {
        this.#fail(error); // The client was closed.
      }
    };
    stream.on("data", (response: ConverseResponse) => {
      answered = true;
      if (stream === this.#stream) this.#waiting.shift()?.resolve(response);
    });
    stream.on("error", broke);
    stream.on("end", () => broke(failure(status.UNAVAILABLE, "the router ended the stream")));
    return stream;
  }

  #drop(): void {
    const stream = this.#stream;
    this.#stream = undefined;
    stream?.cancel();
  }

  #fail(error: Error): void {
    this.#drop();
    for (const waiting of this.#waiting.splice(0)) waiting.reject(error);
  }
}
