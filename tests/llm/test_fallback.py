"""A bot of the operator's own that is asked only when nobody else has an answer."""

import json
import subprocess
import sys

import pytest
from support import ROOT, TINY_FAQ, Talk, built, faq_sheet, free_port

from botmux.errors import UnavailableError
from botmux.runtime.bots import Bot
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED
from botmux.v1.bot_pb2 import ProposeResponse

UNKNOWN = "do you deliver on a camel"


class Recording(Bot):
    def __init__(self):
        self.requests, self.reply = [], ProposeResponse(outcome=OUTCOME_ANSWERED, text="From afar.", state=b"1")

    async def propose(self, request):
        self.requests.append(request)
        if self.reply is None:
            raise UnavailableError("down")
        return ProposeResponse.FromString(self.reply.SerializeToString())


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """It is built while the fallback bot is not running."""
    port, rules = free_port(), [{"metadata": {"channel": "phone"}, "forbid": "fallback"}]
    # The calibration keeps every candidate unlikely, but for a stored question.
    settings = {"router": {"fallback": f"127.0.0.1:{port}", "rules": rules}, "confidence": {"scale": 0.01, "shift": -2}}
    twins = {"shoes": ("Which sizes?", "Shoes: 3 to 12."), "hats": ("Which sizes?", "Hats: S to L.")}
    files = {"faq.csv": faq_sheet(TINY_FAQ | twins), "out_of_scope.txt": "Can you give me legal advice?"}
    release = built(tmp_path_factory.mktemp("fallback"), files | {"bot.yaml": json.dumps(settings)})
    command = [sys.executable, ROOT / "examples/fallback_bot/pointer.py", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as example:
        try:
            example.stdout.readline()
            talk = Talk(release)
            talk.traffic = talk.assistant.conversations.traffic
            talk.loaded = talk.traffic.stable
            yield talk
            talk.close()
        finally:
            example.kill()


@pytest.fixture
def talk(served):
    served.fallback = Recording()
    served.traffic.stable = served.loaded.with_bot("fallback", served.fallback)
    return served


def test_the_example_points_to_the_nearest_entry_once(talk):
    talk.traffic.stable = talk.loaded
    pointed, again = talk("slow delivery", "slow delivery")
    assert pointed.text == "I have no answer to that, but this may help: How long does delivery take?"
    assert again.text != pointed.text


def test_it_is_asked_last_with_the_recent_turns_and_the_best_passages(talk):
    hours = TINY_FAQ["hours"][0]
    replies = talk(hours, "my number is 07700 900123", UNKNOWN, hours)
    assert [reply.text for reply in replies] == ["Nine to five.", "From afar.", "From afar.", "Nine to five."]
    _, request = talk.fallback.requests
    assert (request.analysis.text, request.state, request.passages[0].text) == (UNKNOWN, b"1", "Three days.")
    turns = [(turn.message, turn.reply) for turn in request.recent_turns]
    assert turns == [(hours, "Nine to five."), ("my number is [number]", "From afar.")]


@pytest.mark.parametrize("reply", [None, ProposeResponse(outcome=OUTCOME_DECLINED, text="No."), ProposeResponse()])
def test_if_it_is_down_or_declines_the_turn_is_as_without_it(talk, reply):
    talk.fallback.reply = reply
    with_it = talk.ask(UNKNOWN)
    talk.traffic.stable = talk.traffic.stable.content_alone()
    without = talk.ask(UNKNOWN)
    assert (with_it.outcome, with_it.text, with_it.candidates) == (OUTCOME_DECLINED, without.text, without.candidates)
    assert len(talk.fallback.requests) == 1


def test_it_is_not_asked_what_the_operator_wants_declined(talk):
    for text in ("Can you give me legal advice?", "could you give me some legal advice", "???"):
        assert talk.ask(text).outcome == OUTCOME_DECLINED
    assert talk.ask(UNKNOWN, metadata={"channel": "phone"}).outcome == OUTCOME_DECLINED
    assert not talk.fallback.requests


def test_choices_come_first_and_turning_them_down_passes_the_question_on(talk):
    offered, passed_on = talk("Which sizes?", "None of these")
    assert (offered.outcome, passed_on.text) == (OUTCOME_CLARIFY, "From afar.")
    (request,) = talk.fallback.requests
    assert request.analysis.text == "Which sizes?" and len(request.passages) == 2
