// Run by test_typescript.py, against the packed SDK.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type TestContext, test } from "node:test";

import { Client, type ClientOptions, HandoffMode, Outcome, Rating, status } from "botmux-client";

const { ROUTER, RELAY, API_KEY, CA, CERT, KEY } = process.env as Record<string, string>;
const TLS = { ca: readFileSync(CA), cert: readFileSync(CERT, "utf8"), key: readFileSync(KEY) };
const QUESTION = "Who pays for return postage?";
const ANSWER = "We do. Every return comes with a prepaid label.";
const PERSON = "let me talk to a person";

function connect(t: TestContext, address = ROUTER, options: ClientOptions = {}): Client {
  const client = new Client(address, { apiKey: API_KEY, tls: address === ROUTER && TLS, ...options });
  t.after(() => client.close());
  return client;
}

function converse(t: TestContext, client: Client, options: Parameters<Client["converse"]>[0] = {}) {
  const call = client.converse(options);
  t.after(() => call.close());
  return call;
}

test("a session goes on until it is forgotten", async (t) => {
  const client = connect(t, ROUTER, { apiKey: `${API_KEY}\n` });
  const { sessionId, outcome, steps } = await client.ask("where is my order", { userId: "ann", explain: true });
  assert.deepEqual([outcome, steps.length > 0], [Outcome.OUTCOME_PROMPTED, true]);
  await assert.rejects(client.ask(QUESTION, { sessionId, userId: "bob" }), { code: status.PERMISSION_DENIED });
  assert.match((await client.ask(QUESTION, { sessionId, userId: "ann" })).text, /order number/);
  await client.forget(sessionId, { userId: "ann" });
  assert.equal((await client.ask(QUESTION, { sessionId })).text, ANSWER);
});

test("a user is forgotten with all their sessions", async (t) => {
  const client = connect(t);
  const { sessionId } = await client.ask("where is my order", { userId: "cy" });
  await client.forgetUser("cy");
  assert.equal((await client.ask(QUESTION, { sessionId })).text, ANSWER);
});

test("suggestions and feedback", async (t) => {
  const client = connect(t);
  assert.deepEqual(await client.suggest("who pays for ret", { limit: 1 }), [QUESTION]);
  const reply = await client.ask(QUESTION, { sessionId: "node-rated" });
  await client.feedback(reply, { rating: Rating.RATING_DOWN, chosenId: "refund_time" });
  await assert.rejects(client.feedback(reply, {}), { code: status.INVALID_ARGUMENT });
});

test("a call can be aborted", async (t) => {
  const typing = new AbortController();
  const suggestions = connect(t).suggest("who", { signal: typing.signal });
  typing.abort();
  await assert.rejects(suggestions, { name: "AbortError" });
});

test("a stream takes every kind of event", async (t) => {
  const client = connect(t);
  const call = converse(t, client);
  const heard = [
    { text: "vbnq plk", score: 0.6 },
    { text: "cancel my order", score: 0.5 },
  ];
  assert.equal((await call.speak(heard)).heard, "cancel my order");
  const [silence, refused, keyed] = await Promise.all([call.silence(), call.press("a"), call.press("20481#")]);
  assert.equal(silence.silences, 1);
  assert.match(refused.error, /digits/);
  assert.deepEqual(keyed.reply?.slots, { order: "FL20481" });
  assert.equal((await call.type(PERSON)).reply?.outcome, Outcome.OUTCOME_HANDOFF);
  assert.deepEqual([await client.release(call.sessionId), await client.release(call.sessionId)], [true, false]);
  call.close();
  await assert.rejects(call.type(QUESTION), { code: status.CANCELLED });
});

test("messages come once and in order over a connection that breaks", async (t) => {
  const [client, leaving, sessionId, userId] = [connect(t), new AbortController(), "node-received", "di"];
  const messages = connect(t, RELAY).receive(sessionId, { userId, signal: leaving.signal });
  let last = 0;
  for (let round = 0; round < 2; round++) {
    const next = messages.next();
    await client.ask(PERSON, { sessionId, userId });
    await client.release(sessionId);
    const { value } = await next;
    assert.ok(value && value.last && value.number > last);
    last = value.number;
  }
  const third = messages.next();
  leaving.abort();
  await assert.rejects(third, { name: "AbortError" });
  await assert.rejects(client.receive(sessionId, { userId: "bob" }).next(), { code: status.PERMISSION_DENIED });
});

test("a wrong key is refused and never shown", async (t) => {
  const client = connect(t, ROUTER, { apiKey: "not-a-key-of-this-router" });
  await assert.rejects(client.ask(QUESTION), { code: status.UNAUTHENTICATED });
  await assert.rejects(converse(t, client).type(QUESTION), { code: status.UNAUTHENTICATED });
  assert.throws(() => new Client(ROUTER, { apiKey: "two\nlines" }), { message: /^An API key is one line[^"]*$/ });
});

test("a router of an unknown authority is not trusted", async (t) => {
  await assert.rejects(connect(t, ROUTER, { tls: { ...TLS, ca: undefined }, timeoutMs: 500 }).ask(QUESTION));
});

// Only the turn that hands a session over has `handoff`, so a retry that was taken as a new turn would lack it.

test("a lost reply is fetched again", async (t) => {
  const options = { sessionId: "lose-node_ask!", handoffMode: HandoffMode.HANDOFF_MODE_OWN };
  assert.equal((await connect(t, RELAY).ask(PERSON, options)).handoff?.reason, "requested");
});

test("a broken stream is opened again", async (t) => {
  const call = converse(t, connect(t, RELAY), { userId: "ann" });
  await call.type(QUESTION);
  const { reply } = await call.type(PERSON, { requestId: "lose-node_stream!" });
  const said = reply?.handoff?.transcript.filter((line) => line.speaker === "user").map((line) => line.text);
  assert.deepEqual(said, [QUESTION, PERSON]);
});

test("a late response is not taken for the next", async (t) => {
  const call = converse(t, connect(t, RELAY), { timeoutMs: 500 });
  await assert.rejects(call.type(QUESTION, { requestId: "slow-node!" }), { code: status.DEADLINE_EXCEEDED });
  let response;
  // A busy machine may miss the deadline here too.
  while (!response) response = await call.type(QUESTION, { requestId: "resume!" }).catch(() => undefined);
  assert.equal(response.requestId, "resume!");
});
