export type { ServiceError } from "@grpc/grpc-js";
export { status } from "@grpc/grpc-js";
export { Call } from "./call.js";
export { type CallOptions, Client, type ClientOptions, type Tls } from "./client.js";
export * from "./generated/botmux/v1/answer.js";
export * from "./generated/botmux/v1/router.js";
export type { AskOptions } from "./requests.js";
