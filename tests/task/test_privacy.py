"""What one user, or the log, can learn of another's conversation."""

import asyncio
import base64
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botmux.errors import BusyError, InvalidRequestError
from botmux.router.log.turns import LogPolicy
from botmux.router.sessions.guessable import is_guessable
from botmux.runtime.lane import MAX_WAITING
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF, OUTCOME_PROMPTED

REDIRECT = "帮我把KD2048改寄到成都"


@pytest.mark.parametrize(
    "session_id",
    [
        *("42", "s1", "13800138000", "anne@example.com", "用户的第一次会话" * 4, str(uuid.UUID(int=42))),
        *("customer-20481-conversation-7", "web_1800000000000_0042", "20270310093000123456789"),
    ],
)
def test_counters_names_and_times_are_guessable(session_id):
    assert is_guessable(session_id)


@given(st.randoms(use_true_random=True), st.sampled_from(["", "web:", "chat-"]))
def test_random_ids_are_not(chance, prefix):
    data = chance.randbytes(16)
    made = uuid.UUID(bytes=data, version=4)
    for token in (str(made), made.hex, base64.b32encode(data).decode(), base64.urlsafe_b64encode(data).decode()):
        assert not is_guessable(prefix + token)


def test_a_guessed_session_gives_away_neither_its_transcript_nor_its_known_slots(desk, backend):
    desk.session = "42"
    desk.say("运费谁出", known_slots={"customer": "anne"})
    desk.say("what is my balance")
    assert not backend.calls
    for _ in range(2):
        reply = desk.say("转人工", request_id="r", known_slots={"tier": "gold"})
        assert (reply.outcome, reply.handoff.slots) == (OUTCOME_HANDOFF, {"tier": "gold"})
        assert [line.text for line in reply.handoff.transcript] == ["转人工", reply.text]
    assert backend.calls[0].body["transcript"][0]["text"] == "运费谁出"


def test_under_a_key_a_task_needs_a_user_or_an_id_that_nobody_can_guess(desk):
    def say(text, **fields):
        return desk.run(desk.router.ask(desk.request(text, **fields), "web"))

    assert "寄件人" in say("运费谁出", session_id="42").text
    for text in (REDIRECT, "what is my balance"):
        with pytest.raises(InvalidRequestError, match="user_id, or a UUID"):
            say(text, session_id="42", known_slots={"customer": "anne"})
    assert not say("确认", session_id="42").slots
    for fields in ({"session_id": "43", "user_id": "anne"}, {"session_id": ""}, {}):
        assert say(REDIRECT, **fields).outcome == OUTCOME_PROMPTED


def test_a_value_is_masked_when_it_is_said_again_after_its_task(desk):
    desk.stores.log.policy = LogPolicy(days=1)
    desk.say(REDIRECT, "确认", known_slots={"customer": "Lee", "tier": "a"}, user_id="u-anne")
    desk.now += 1
    desk.say("is kd-2048 for lee a sleek garden 成都", known_slots={"customer": ""}, user_id="u-anne")
    desk.run(desk.stores.log.flush())
    last = desk.run(desk.stores.database.run("SELECT text FROM turns ORDER BY at DESC LIMIT 1"))
    assert last == [("is [slot] for [slot] a sleek garden [slot]",)]


def test_a_flood_of_one_session_takes_only_a_few_places(desk):
    async def flood():
        asks = (desk.router.ask(desk.request("我要改寄")) for _ in range(3 * MAX_WAITING))
        return await asyncio.gather(*asks, return_exceptions=True)

    taken = [reply for reply in desk.run(flood()) if not isinstance(reply, BusyError)]
    assert [reply.outcome for reply in taken] == [OUTCOME_PROMPTED] * (MAX_WAITING + 1)
    assert desk.say("KD2048").slots == {"order": "KD2048"}
