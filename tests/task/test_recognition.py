"""Which task a message starts, in a bot with enough examples to stop before the encoder."""

import asyncio
import json
from itertools import product
from random import Random

import pytest
from support import built

from botmux.language.analysis import Analyzer
from botmux.language.rewriting import Rewriter
from botmux.runtime.bots import load_bot
from botmux.runtime.wiring.loading import Loader
from botmux.v1.bot_pb2 import ProposeRequest

OPENINGS = ["", "please ", "can you ", "i want to ", "i need to ", "could you ", "hello, ", "now ", "help me "]
CITIES = ["leeds", "york", "bath", "derby", "hull", "exeter", "dover", "luton", "perth"]
GOODS = ["blue kettle", "desk lamp", "garden hose", "wool socks", "tea towels", "rain coat", "oak shelf", "bike pump"]
PLANS = ["weekly offers", "garden news", "price alerts", "recipe mail", "sports news", "gift ideas", "travel tips"]
WORDINGS = {
    "redirect": ("city", CITIES, ["send my parcel to X", "redirect the parcel to X", "deliver it to X", "ship to X"]),
    "buy": ("item", GOODS, ["buy a X", "order the X for me", "purchase one X", "put the X in my basket"]),
    "subscribe": ("list", PLANS, ["subscribe to X", "subscribe me to the X letter", "subscribe my address to X"]),
    "repair": ("city", CITIES, ["repair my zed 14 in X", "book a zed 14 repair in X", "fix the zed 14 at the X shop"]),
}
# Worded as another task's examples are.
ODD_ONE = "please buy a desk lamp today"


def proposer(folder, tasks):
    """Gives the task that a message starts, the proposal, and whether the encoder ran."""
    bot = load_bot("task", Loader().part(built(folder, {"tasks.yaml": json.dumps({"tasks": tasks})}), "task"))

    def propose(text):
        request = ProposeRequest(analysis=Analyzer(["en"], Rewriter({})).analyse(text), min_confidence=0.35)
        proposal = asyncio.run(bot.propose(request))
        return proposal.candidates[0].id if proposal.text else None, proposal, bool(request.analysis.embedding.vector)

    return propose


@pytest.fixture(scope="module")
def propose(tmp_path_factory):
    tasks = {
        task: {
            "examples": [o + w.replace("X", f"[{value}]({slot})") for o, w, value in product(OPENINGS, said, values)],
            "slots": {slot: {}},
        }
        for task, (slot, values, said) in WORDINGS.items()
    }
    tasks["repair"]["examples"].append(ODD_ONE + " zed 14")
    tasks["buy"]["examples"] += [
        f"{opening}buy a desk lamp today zed 14" for opening in OPENINGS if opening != "please "
    ]
    return proposer(tmp_path_factory.mktemp("many"), tasks)


def test_a_clear_request_with_a_new_value_needs_no_encoder(propose):
    started, proposal, encoded = propose("can you send my parcel to swindon")
    assert (started, dict(proposal.slots), encoded) == ("redirect", {"city": "swindon"}, False)


def test_a_value_that_sounds_like_another_task_does_not_decide(propose):
    started, proposal, _ = propose("put the parcel tape in my basket")
    assert (started, dict(proposal.slots)) == ("buy", {"item": "parcel tape"})


def test_new_wording_goes_to_the_encoder(propose):
    started, _, encoded = propose("redirect this package over to york")
    assert (started, encoded) == ("redirect", True)


@pytest.mark.parametrize(
    "text",
    [
        "who painted the ceiling of the sistine chapel",
        "please tell me a story",
        "my card was stolen",
        "qwzx",
        "hello",
        "1",
    ],
)
def test_an_unrelated_message_starts_nothing(propose, text):
    assert propose(text)[0] is None


@pytest.mark.parametrize(
    "text",
    ["please unsubscribe me from the garden news letter", "can you repair my zed 15 in york", "don't buy a desk lamp"],
)
def test_one_word_that_changes_the_request_is_not_outvoted(propose, text):
    assert propose(text)[0] is None


def test_an_example_starts_its_own_task_however_it_is_worded(propose):
    assert propose(ODD_ONE + " zed 14")[0] == "repair"


def test_confidences_are_probabilities_for_any_message(propose):
    random = Random(0)
    words = " ".join(
        [*OPENINGS, *CITIES, *GOODS, *(w for *_, said in WORDINGS.values() for w in said), "? 🥲 7 包裹"]
    ).split()
    for size in [1, 2, 3, 5, 8, 13] * 8 + [120, 400]:
        confidences = [c.confidence for c in propose(" ".join(random.choices(words, k=size)))[1].candidates]
        assert confidences == sorted(confidences, reverse=True)
        assert min(confidences, default=0) >= 0
        assert sum(confidences) <= 1.001


@pytest.mark.parametrize("sizes", [(1, 6), (1, 1, 9)])
def test_tasks_with_too_few_examples_to_hold_out_still_build(tmp_path, sizes):
    tasks = {
        task: {"examples": [opening + said[0].replace("X", values[0]) for opening in OPENINGS[:size]]}
        for size, (task, (_, values, said)) in zip(sizes, WORDINGS.items(), strict=False)
    }
    propose = proposer(tmp_path, tasks)
    assert propose("send the parcel to york")[0] == "redirect"
    assert [propose(text)[0] for text in ("hello", "ok", "1", "what", "who won the match")] == [None] * 5
