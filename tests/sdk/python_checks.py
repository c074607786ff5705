"""Run by test_python.py, where only the standard library, the SDK's wheel and its dependencies can be imported."""

import asyncio
import importlib.util
import os
import pickle
import unittest
from contextlib import asynccontextmanager, contextmanager, suppress

import grpc
from botmux_client import AsyncClient, Client, HandoffMode, MessageKind, Outcome, Rating, Tls

ROUTER, RELAY, API_KEY = (os.environ[name] for name in ("ROUTER", "RELAY", "API_KEY"))
TLS = Tls(*(os.environ[name] for name in ("CA", "CERT", "KEY")))
QUESTION, ANSWER = "Who pays for return postage?", "We do. Every return comes with a prepaid label."
PERSON = "let me talk to a person"


async def done(result):
    return await result if asyncio.iscoroutine(result) else result


@asynccontextmanager
async def entered(manager):
    if hasattr(manager, "__aenter__"):
        async with manager as value:
            yield value
    else:
        with manager as value:
            yield value


class Blocking(unittest.IsolatedAsyncioTestCase):
    kind, name = Client, "py_sync"

    async def connect(self, address=ROUTER, **options):
        options = {"api_key": API_KEY, "tls": TLS if address == ROUTER else None} | options
        return await self.enterAsyncContext(entered(self.kind(address, **options)))

    async def converse(self, client, **options):
        return await self.enterAsyncContext(entered(client.converse(**options)))

    @contextmanager
    def fails(self, code):
        with self.assertRaises(grpc.RpcError) as raised:
            yield
        self.assertEqual(raised.exception.code().name, code)

    def test_nothing_of_the_server_is_here(self):
        self.assertEqual([name for name in ("botmux", "numpy") if importlib.util.find_spec(name)], [])

    async def test_a_session_goes_on_until_it_is_forgotten(self):
        client = await self.connect(api_key=f"{API_KEY}\n")
        first = await done(client.ask("where is my order", user_id="ann", explain=True))
        self.assertEqual((first.outcome, bool(first.steps)), (Outcome.OUTCOME_PROMPTED, True))
        self.assertEqual(pickle.loads(pickle.dumps(first)), first)
        with self.fails("PERMISSION_DENIED"):
            await done(client.ask(QUESTION, session_id=first.session_id, user_id="bob"))
        second = await done(client.ask(QUESTION, session_id=first.session_id, user_id="ann"))
        self.assertIn("order number", second.text)
        await done(client.forget(first.session_id, user_id="ann"))
        self.assertEqual((await done(client.ask(QUESTION, session_id=first.session_id))).text, ANSWER)

    async def test_a_user_is_forgotten_with_all_their_sessions(self):
        client = await self.connect()
        first = await done(client.ask("where is my order", user_id="cy"))
        await done(client.forget_user("cy"))
        self.assertEqual((await done(client.ask(QUESTION, session_id=first.session_id))).text, ANSWER)

    async def test_suggestions_and_feedback(self):
        client = await self.connect()
        self.assertEqual(await done(client.suggest("who pays for ret", limit=1)), [QUESTION])
        reply = await done(client.ask(QUESTION, session_id=f"{self.name}-rated"))
        await done(client.feedback(reply.session_id, reply.turn_id, Rating.RATING_DOWN, chosen_id="refund_time"))
        with self.fails("INVALID_ARGUMENT"):
            await done(client.feedback(reply.session_id, reply.turn_id))

    async def test_a_stream_takes_every_kind_of_event(self):
        client = await self.connect()
        call = await self.converse(client)
        self.assertEqual((await done(call.speak(("vbnq plk", 0.6), ("cancel my order", 0.5)))).heard, "cancel my order")
        self.assertEqual((await done(call.silence())).silences, 1)
        self.assertIn("digits", (await done(call.press("a"))).error)
        self.assertEqual((await done(call.press("20481#"))).reply.slots, {"order": "FL20481"})
        self.assertEqual((await done(call.type(PERSON))).reply.outcome, Outcome.OUTCOME_HANDOFF)
        self.assertEqual([await done(client.release(call.session_id)) for _ in range(2)], [True, False])

    async def test_a_session_receives_only_its_own_messages(self):
        async def first(messages):
            return await anext(messages) if self.kind is AsyncClient else next(messages)

        client = await self.connect()
        session_id = (await done(client.ask(PERSON, user_id="di"))).session_id
        await done(client.release(session_id))
        message = await first(client.receive(session_id, user_id="di"))
        self.assertEqual((message.kind, message.last), (MessageKind.MESSAGE_KIND_HANDED_BACK, True))
        with self.fails("PERMISSION_DENIED"):
            await first(client.receive(session_id, user_id="bob"))

    async def test_a_closed_stream_sends_nothing(self):
        async with entered((await self.connect()).converse()) as call:
            await done(call.type(QUESTION))
        with self.fails("CANCELLED"):
            await done(call.type(QUESTION))

    async def test_a_wrong_key_is_refused_and_never_shown(self):
        client = await self.connect(api_key="not-a-key-of-this-router")
        with self.fails("UNAUTHENTICATED"):
            await done(client.ask(QUESTION))
        with self.fails("UNAUTHENTICATED"):
            await done((await self.converse(client)).type(QUESTION))
        with self.assertRaisesRegex(ValueError, "^An API key is one line of printable ASCII.$"):
            self.kind(api_key="two\nlines")

    async def test_a_router_of_an_unknown_authority_is_not_trusted(self):
        client = await self.connect(tls=Tls(cert=TLS.cert, key=TLS.key), timeout=0.5)
        with self.assertRaises(grpc.RpcError):
            await done(client.ask(QUESTION))

    # Only the turn that hands a session over has `handoff`, so a retry that was taken as a new turn would lack it.

    async def test_a_lost_reply_is_fetched_again(self):
        options = {"session_id": f"lose-{self.name}_ask!", "handoff_mode": HandoffMode.HANDOFF_MODE_OWN}
        reply = await done((await self.connect(RELAY)).ask(PERSON, **options))
        self.assertEqual(reply.handoff.reason, "requested")

    async def test_a_broken_stream_is_opened_again(self):
        call = await self.converse(await self.connect(RELAY), user_id="ann")
        await done(call.type(QUESTION))
        handoff = (await done(call.type(PERSON, request_id=f"lose-{self.name}_stream!"))).reply.handoff
        self.assertEqual([line.text for line in handoff.transcript if line.speaker == "user"], [QUESTION, PERSON])

    async def test_a_late_response_is_not_taken_for_the_next(self):
        call = await self.converse(await self.connect(RELAY, timeout=0.5))
        with self.fails("DEADLINE_EXCEEDED"):
            await done(call.type(QUESTION, request_id=f"slow-{self.name}!"))
        response = None
        while response is None:  # A busy machine may miss the deadline here too.
            with suppress(grpc.RpcError):
                response = await done(call.type(QUESTION, request_id="resume!"))
        self.assertEqual(response.request_id, "resume!")


class Async(Blocking):
    kind, name = AsyncClient, "py_async"


if __name__ == "__main__":
    unittest.main()
