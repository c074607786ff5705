"""However a conversation goes, no action runs unconfirmed, and none under two keys."""

import asyncio
from collections import defaultdict
from contextlib import closing

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from botmux.router.actions import execution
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
FLOW_MESSAGES = {
    "starts": ("no internet at LS2 7AB", "start over", "LS2 7AB"),
    "corrections": ("the postcode is YO1 9TL", "no, BA1 1AA", "actually, make it Friday"),
    "digressions": ("When are you open?", "why?", "no", "never mind"),
}


def steps_of(messages, yes):
    return st.one_of(
        *(st.tuples(st.just("say"), st.sampled_from(texts)) for texts in (*messages.values(), yes)),
        st.tuples(st.just("twice"), st.sampled_from(yes)),
        st.tuples(st.just("yes with"), st.sampled_from(FAULTS)),
        st.tuples(st.just("retry"), st.integers(0, 5)),
        st.tuples(st.just("restart"), st.none()),
    )


class Crash(BaseException):
    """The router's process dies: nothing after this point runs."""


class World:
    """The user, who knows only what replies showed, and a backend that does its work once for each key."""

    yes, slot = YES, "order"

    def __init__(self, desk):
        self.desk, self.other = desk, desk.new_router()
        self.fault, self.sent, self.replies = "none", [], {}
        # What the last question offered to do, and what the message now under way agreed to.
        self.offered = self.agreed = None
        self.subject_of = {}
        # For each subject, the keys that it ran under since the user was last told that it was done.
        self.runs = defaultdict(set)
        self.told = set()

    def subject(self, body):
        return body["task"], tuple(sorted(body["slots"].items()))

    async def backend(self, hook, key, body):
        if "event" in body:
            return Delivery("done")
        subject = self.subject(body)
        assert subject == self.agreed, "it ran unconfirmed"
        self.agreed = None
        assert self.subject_of.setdefault(key, subject) == subject, "one key stood for two things"
        assert key not in self.told, "it was called again after its success was reported"
        assert key in [entry.key for entry in await self.desk.stores.ledger.entries(True)], "it was not recorded"
        fault, self.fault = self.fault, "none"
        if fault == "failed":
            return Delivery("failed")
        if fault == "reject" and key not in self.runs[subject]:
            return Delivery("done", body={"reject": {"slot": self.slot}})
        if fault != "crash before":
            self.runs[subject].add(key)
            assert len(self.runs[subject]) == 1, "it ran under two keys"
        if fault.startswith("crash"):
            raise Crash
        await asyncio.sleep(0)
        if fault == "lost":
            return Delivery("unknown")
        self.told |= self.runs.pop(subject)
        return Delivery("done", body={"reference": "V1"})

    def send(self, *requests):
        is_yes = requests[0].text in self.yes and requests[0].request_id not in self.replies
        self.agreed = self.offered if is_yes else None
        try:
            replies = self.desk.at_once(*zip((self.desk.router, self.other), requests, strict=False))
        except Crash:
            self.replies[requests[0].request_id] = None
            self.desk.now += 70  # Past the longest claim on a session.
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
        self.offered = self.offer_in(reply)

    def offer_in(self, reply):
        asks = reply.text.endswith(("确认办理吗？", "要再试一次吗？"))
        if reply.text.endswith("确认办理吗？"):
            assert all(value in reply.text for value in reply.slots.values())
        task = "redirect" if "city" in reply.slots else "cancel"
        return (task, tuple(sorted(reply.slots.items()))) if asks else None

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
            self.send(self.new(value if kind == "say" else self.yes[0]))


class FlowWorld(World):
    """For `fault` in flows.yaml: two look-ups, a pick and two writes. Each postcode has visits of its own."""

    yes, slot = ("yes", "try again"), "visit"

    def subject(self, body):
        slots = body["slots"]
        return ("booking", slots["postcode"], slots["visit"]) if body["call"] == "booking" else (slots["phone"],)

    async def backend(self, hook, key, body):
        if "event" in body or hook.writes:
            return await super().backend(hook, key, body)
        if self.fault in ("failed", "lost"):
            self.fault = "none"
            return Delivery("failed")
        postcode = body["slots"]["postcode"]
        times = [{"id": f"{postcode} {day}", "start": day, "engineer": "Sam"} for day in ("Monday", "Friday")]
        return Delivery("done", body={"active": postcode == "BA1 1AA", "until": "noon", "times": times})

    def offer_in(self, reply):
        slots = reply.slots
        if not reply.text.endswith(("Shall I go ahead?", "Shall I try again?", f"Shall I text {slots.get('phone')}?")):
            return None
        if reply.text.endswith("Shall I go ahead?"):
            assert all(slots[name] in reply.text for name in ("postcode", "visit"))
        if "phone" in slots:  # Its user gives the number only when asked, which is after the booking.
            return (slots["phone"],)
        return "booking", slots.get("postcode"), f"{slots.get('postcode')} {slots.get('visit')}"

    def step(self, kind, value):
        if kind == "go on":
            last = self.replies[self.sent[-1].request_id]
            answers = {"When suits you?": value, "shall we text?": "07700 900123"}
            kind, value = "say", next((answers[end] for end in answers if last and end in last.text), "yes")
        super().step(kind, value)


@pytest.fixture(scope="module", autouse=True)
def patient():
    """The user of this model does not expect a slow disk to turn a confirmation away."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(execution, "_RECORD_SECONDS", 60)
        yield


def play(new_desk, kind, steps):
    failures = []

    async def backend(*call):
        try:
            return await world.backend(*call)
        except AssertionError as failure:  # The router would take it for a backend that broke.
            failures.append(failure)
            raise

    # The desk's event loop keeps the context that it was made in, so the mock comes first.
    with mocked_webhooks(backend), closing(new_desk()) as desk:
        world = kind(desk)
        for step in steps:
            world.step(*step)
            assert not failures
        in_doubt = {key for keys in world.runs.values() for key in keys}
        assert in_doubt <= {entry.key for entry in desk.listed()}, "an unknown outcome is not listed for staff"


@given(st.lists(steps_of(MESSAGES, YES), min_size=4, max_size=16))
@example(
    [("yes with", "crash after"), ("retry", 0), ("say", "算了"), ("say", MESSAGES["starts"][0]), ("twice", "确认")]
)
@example([("yes with", "lost"), ("say", "改成北京"), ("restart", None), ("twice", "好的"), ("retry", 1)])
def test_no_action_runs_unconfirmed_or_twice(new_desk, steps):
    play(new_desk, World, [("say", MESSAGES["starts"][0]), *steps])


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(steps_of(FLOW_MESSAGES, FlowWorld.yes), st.lists(st.sampled_from("12"), max_size=3)),
        min_size=3,
        max_size=8,
    ),
    st.sampled_from([5, 2, 4, 3, 1]),
)
@example([(("yes with", "crash after"), []), (("retry", 0), ["1", "1", "1"])], 5)
@example([(("yes with", "lost"), []), (("say", "the postcode is YO1 9TL"), ["1", "1", "1", "1"])], 2)
def test_no_write_of_a_flow_runs_unconfirmed_or_twice(new_desk, flows, events, head_start):
    """Between events the user answers a few questions, so that the events meet every step."""
    steps = [("say", FLOW_MESSAGES["starts"][0]), *head_start * [("go on", "1")]]
    steps += [step for event, picks in events for step in (event, *(("go on", pick) for pick in picks))]
    play(lambda: new_desk(loaded=flows), FlowWorld, steps)
