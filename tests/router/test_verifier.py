"""The verifier's arithmetic, and how a message is cut into parts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botmux.router.policy.features import READ, options_of
from botmux.router.policy.parts import questions_in
from botmux.router.policy.verifier import MOST_READ, merged, probabilities
from botmux.search.entries.texts import pieces_of
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, Candidate
from botmux.v1.bot_pb2 import Evidence, ProposeResponse

STAGES = [{"faq": {"cosine": 6, "bias": -3}}, {"faq": {READ: 1}}]


def options(cosines, bot="faq"):
    candidates = [Candidate(id=str(n), text=f"Answer {n}") for n in range(len(cosines))]
    evidence = [Evidence(title=str(n), features={"cosine": cosine}) for n, cosine in enumerate(cosines)]
    return list(options_of(bot, ProposeResponse(outcome=OUTCOME_ANSWERED, candidates=candidates, evidence=evidence), 1))


@given(st.lists(st.tuples(st.floats(-1, 1), st.floats(-50, 50)), min_size=1, max_size=20), st.floats(0.1, 100))
def test_probabilities_leave_room_for_none_and_few_candidates_are_read(pairs, boost):
    read, given_options = [], options([cosine for cosine, _ in pairs])

    def reading(option):
        read.append(option)
        return pairs[int(option.evidence.title)][1]

    shares = probabilities(given_options, STAGES, reading)
    ranked = [one.probability for one in merged(given_options, shares, {"faq": boost})]
    assert ranked == sorted(ranked, reverse=True)
    assert sum(ranked) == pytest.approx(sum(shares)) and 0 <= sum(shares) <= 1.000001
    assert len(read) <= MOST_READ


def test_reading_stops_once_a_candidate_is_sure_and_can_overturn_the_first_stage():
    for logits, winner, reads in (([9, 0, 0], 0, 1), ([-5, 9, 0], 1, 2)):
        left = list(logits)
        shares = probabilities(options([0.6, 0.55, 0.5]), STAGES, lambda _, left=left: left.pop(0))
        assert (shares.index(max(shares)), 3 - len(left)) == (winner, reads)


@given(st.floats(0.01, 0.99))
def test_a_bot_that_sends_only_a_confidence_is_taken_at_its_word(confidence):
    proposal = ProposeResponse(outcome=OUTCOME_ANSWERED, candidates=[Candidate(text="12 cm", confidence=confidence)])
    assert probabilities(list(options_of("own", proposal, 0.5)), STAGES, None) == [pytest.approx(confidence, abs=1e-4)]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Do you ship abroad? How long is the warranty?", 2),
        ("do you ship abroad and can i pay by card", 2),
        ("几点开门，停车收费吗", 2),
        ("Can I cancel? How much will it cost?", 1),
        ("退货怎么退，多少钱", 1),
        ("My lamp broke, what do I do?", 1),
        ("Is 1,200 the price for bed and breakfast?", 1),
        ("The lamp is broken. I am cross.", 0),
    ],
)
def test_only_a_question_with_a_subject_of_its_own_is_a_second_question(text, count):
    assert len(questions_in(text)) == count


@given(st.text("ab 。.\n退", max_size=900))
def test_an_answer_s_pieces_are_short_and_lose_no_character(answer):
    pieces = pieces_of(answer)
    assert "".join("".join(pieces).split()) == "".join(answer.split())
    assert max(len(piece.encode()) for piece in pieces) <= 380


def test_the_parts_of_one_section_count_as_one_answer():
    parts = options([0.5, 0.5, 0.5], "reader")
    for part in parts[1:]:
        part.evidence.part_of = "manual.md\nPairing"
    ranked = merged(parts, [0.35, 0.3, 0.25], {})
    assert [(one.candidate().id, round(one.probability, 2)) for one in ranked] == [("1", 0.55), ("0", 0.35)]
