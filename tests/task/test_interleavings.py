"""However a conversation goes, no action runs unconfirmed, and none under two keys."""

import asyncio
from collections import defaultdict
from contextlib import closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from botmux.router.actions import commit as actions
from botmux.router.handoff.transfer import release
from botmux.runtime.rpc.webhooks import Delivery, mocked_webhooks
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF

YES = ("好的", "确认", "再试一次")
MESSAGES = {
    "starts": ("帮我把KD2048改寄到成都", "我要改寄", "取消订单KD1111"),
    "answers": ("KD2048", "成都"),
    "corrections": ("改成北京", "不对，是上海", "单号改成KD3000", "好的，不过改成成都"),
    "digressions": ("对了，运费谁出？", "为什么", "🥲", "不对", "算了"),
}
FAULTS = ("none", "failed", "lost", "crash before", "crash after", "reject")
STEPS = st.one_of(
    *(st.tuples(st.just("say"), st.sampled_from(texts)) for texts in MESSAGES.values()),
    st.tuples(st.just("say"), st.sampled_from(YES)),
    st.tuples(st.just("twice"), st.sampled_from(YES)),
    st.tuples(st.just("yes with"), st.sampled_from(FAULTS)),
    st.tuples(st.just("retry"), st.integers(0, 5)),
    st.tuples(st.just("restart"), st.none()),
)


class Crash(BaseException):
    """The router's process dies: nothing after this point runs."""


class World:
    """The user, who knows only what replies showed, and a backend that does its work once for each key."""

    def __init__(self, desk):
        self.desk, self.other = desk, desk.new_router()
        self.fault, self.sent, self.replies = "none", [], {}
        # What the last question offered to do, and what the message now under way agreed to.
        self.offered = self.agreed = None
        self.subject_of = {}
        # For each subject, the keys that it ran under since the user was last told that it was done.
        self.runs = defaultdict(set)
        self.told = set()

    async def backend(self, hook, key, body):
        if "event" in body:
            return Delivery("done")
        subject = body["task"], tuple(sorted(body["slots"].items()))
        assert subject == self.agreed, "it ran unconfirmed"
        self.agreed = None
        assert self.subject_of.setdefault(key, subject) == subject, "one key stood for two things"
        assert key not in self.told, "it was called again after its success was reported"
        assert key in [entry.key for entry in await self.desk.stores.ledger.entries(True)], "it was not recorded"
        fault, self.fault = self.fault, "none"
        if fault == "failed":
            return Delivery("failed")
        if fault == "reject" and key not in self.runs[subject]:
            return Delivery("done", body={"reject": {"slot": "order"}})
        if fault != "crash before":
            self.runs[subject].add(key)
            assert len(self.runs[subject]) == 1, "it ran under two keys"
        if fault.startswith("crash"):
            raise Crash
        await asyncio.sleep(0)
        if fault == "lost":
            return Delivery("unknown")
        self.told |= self.runs.pop(subject)
        return Delivery("done")

    def send(self, *requests):
        self.agreed = self.offered if requests[0].text in YES and requests[0].request_id not in self.replies else None
        try:
            replies = self.desk.at_once(*zip((self.desk.router, self.other), requests, strict=False))
        except Crash:
            self.replies[requests[0].request_id] = None
            self.desk.now += 10
            self.offered = None
            self.restart()
            return
        for request, reply in zip(requests, replies, strict=True):
            if request.request_id in self.replies:
                assert self.replies[request.request_id] in (None, reply), "a retry got another reply"
            else:
                self.see(reply)
            self.replies[request.request_id] = reply

    def see(self, reply):
        if reply.outcome == OUTCOME_HANDOFF:
            self.desk.run(release(self.desk.stores, self.desk.session, None))
        asks = reply.text.endswith(("确认办理吗？", "要再试一次吗？"))
        if reply.text.endswith("确认办理吗？"):
            assert all(value in reply.text for value in reply.slots.values())
        task = "redirect" if "city" in reply.slots else "cancel"
        self.offered = (task, tuple(sorted(reply.slots.items()))) if asks else None

    def new(self, text):
        self.sent.append(self.desk.request(text, request_id=str(len(self.sent))))
        return self.sent[-1]

    def restart(self):
        self.desk.restart()
        self.other = self.desk.new_router()

    def step(self, kind, value):
        self.fault = value if kind == "yes with" else "none"
        if kind == "restart":
            self.restart()
        elif kind == "retry":
            self.send(self.sent[-1 - value % len(self.sent)])
        elif kind == "twice":
            self.send(self.new(value), self.new(value))
        else:
            self.send(self.new(value if kind == "say" else YES[0]))


@pytest.fixture(scope="module", autouse=True)
def patient():
    """The user of this model does not expect a slow disk to turn a confirmation away."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(actions, "_RECORD_SECONDS", 60)
        yield


@given(st.lists(STEPS, min_size=4, max_size=16))
@example(
    [("yes with", "crash after"), ("retry", 0), ("say", "算了"), ("say", MESSAGES["starts"][0]), ("twice", "确认")]
)
@example([("yes with", "lost"), ("say", "改成北京"), ("restart", None), ("twice", "好的"), ("retry", 1)])
def test_no_action_runs_unconfirmed_or_twice(new_desk, steps):
    failures = []

    async def backend(*call):
        try:
            return await world.backend(*call)
        except AssertionError as failure:  # The router would take it for a backend that broke.
            failures.append(failure)
            raise

    with mocked_webhooks(backend), closing(new_desk()) as desk:
        world = World(desk)
        for step in (("say", MESSAGES["starts"][0]), *steps):
            world.step(*step)
            assert not failures
        in_doubt = {key for keys in world.runs.values() for key in keys}
        assert in_doubt <= {entry.key for entry in desk.listed()}, "an unknown outcome is not listed for staff"
