"""A small bot answers without the encoder where that changes nothing."""

import asyncio
from itertools import product

import numpy as np
import pytest
from support import LoneBot, write_files

from botmux.building.training import student
from botmux.building.training.model_cache import exported
from botmux.content.settings.bot import ENGLISH_ENCODER
from botmux.language.embeddings import unit_rows
from botmux.runtime.bots import Trace
from botmux.search.matching.matcher import Matcher
from botmux.search.matching.student import likeness
from botmux.search.models.encoder import Encoder
from botmux.v1.bot_pb2 import Analysis

TOPICS = [
    ("reset my password", "change the passcode", "get a new login"),
    ("track my parcel", "follow the package", "locate my shipment"),
    ("pay by card", "use a visa", "settle with mastercard"),
    ("get a refund", "have my money back", "be reimbursed"),
    ("buy a gift voucher", "order a present coupon", "send a gift certificate"),
    ("enable the newsletter", "enable your emails", "enable weekly news"),
    ("find a store", "visit a shop nearby", "see your branches"),
    ("apply for a job", "join your team", "send my resume"),
    ("download an invoice", "print the receipt", "see my bill"),
    ("wash the jacket", "clean a coat", "launder my anorak"),
]
FRAMES = ("how do i {}", "can i {}", "i want to {}", "help me {}", "{} please", "is there a way to {}")
ROWS = [(entry, frame.format(way)) for entry, ways in enumerate(TOPICS) for way, frame in product(ways, FRAMES)]
ROWS.append((10, "how do i track my drone delivery"))
SHEET = "id,question,answer\n" + "".join(f"{entry},{text},Answer {entry}.\n" for entry, text in ROWS)


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    root = tmp_path_factory.mktemp("stopping")
    return LoneBot("faq", write_files(root / "bot", {"faq.csv": SHEET}), root)


def asked(bot, text):
    reply = bot.propose(text, explain=True)
    return reply.text, [step.name for step in reply.steps]


def test_a_clear_message_is_answered_without_the_encoder(bot):
    assert "at the guess step" in bot.report[-1]
    assert asked(bot, "how can i track my parcel") == ("Answer 1.", ["guess"])


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("what do otters eat", ""),
        ("how do i disable the newsletter", ""),
        ("can i track my drone delivery", "Answer 10."),
        ("any vacancies for employment", "Answer 7."),
    ],
)
def test_strange_words_an_opposite_and_a_lone_question_are_not_lost_to_a_guess(bot, text, answer):
    reply = bot.propose(text, explain=True)
    assert reply.candidates[0].text == answer if answer else not reply.text
    assert reply.candidates[0].id == "10" or "encode" in [step.name for step in reply.steps]


def test_a_guess_at_a_hidden_entry_goes_on_and_never_names_it(bot, tmp_path):
    matcher = Matcher(bot.out / "matcher", Encoder(exported("encoder", ENGLISH_ENCODER, tmp_path, print)))
    text, trace = "how can i track my parcel", Trace("faq", True)
    matches = asyncio.run(matcher.match(Analysis(query=text, words=text.split()), trace, np.arange(11) != 1)).matches
    assert trace.steps[-1].name == "rank"
    assert 1 not in [match.entry for match in matches]


def test_the_votes_are_those_of_exact_kernel_ridge_regression_where_every_question_votes():
    random = np.random.default_rng(0)
    shorts, entries = unit_rows(random.normal(size=(60, 16))), random.integers(4, size=60)
    exact = np.linalg.solve(likeness(shorts @ shorts.T) + 0.1 * np.eye(60), np.eye(4)[entries])
    assert student._fit_votes(shorts, shorts, entries, 4) == pytest.approx(exact, abs=0.01)


def test_every_entry_has_a_voter_before_any_has_two():
    entries = np.repeat(np.arange(5), [9, 1, 4, 1, 30])
    order = student._evenly(entries, seed=1)
    assert sorted(order) == list(range(len(entries)))
    assert sorted(entries[order[:5]]) == list(range(5))


@pytest.mark.parametrize("text", ["how do i", "can i", "help me please", "ok"])
def test_a_message_with_no_subject_never_stops_early(bot, text):
    assert asked(bot, text) == ("", ["encode", "rank", "recall"])
