import pytest

from botmux.language.folding import fold
from botmux.router.handoff.requests import asks_for_person
from botmux.router.policy.choices import labels, picked, worth_offering
from botmux.v1.answer_pb2 import Candidate

CHOICES = [Candidate(id=name, question=f"About {name}?") for name in "abc"]


@pytest.mark.parametrize(
    "text", ["2", "２", " 2. ", "第二个", "我要第2个", "二", "the second one", "option two please", "about B"]
)
def test_the_second_choice_is_picked_by_number_place_or_words(text):
    assert picked(text, CHOICES).id == "b"


@pytest.mark.parametrize("text", ["4", "0", "2.5", "2 lamps", "yes", "两万", "wait a second", ""])
def test_anything_else_picks_nothing(text):
    assert picked(text, CHOICES) is None


def test_the_last_is_picked_by_name_and_a_lone_choice_by_a_yes():
    assert [picked(text, CHOICES).id for text in ("最后一个", "the last one")] == ["c", "c"]
    assert [picked(text, CHOICES[:1]).id for text in ("Yes!", "是的")] == ["a", "a"]


def test_choices_with_one_question_are_told_apart_by_their_answers():
    twins = [Candidate(id=text, question="Free?", text=text) for text in ("Yes.", "No.")]
    assert labels(twins) == ["Free? (Yes.)", "Free? (No.)"]
    assert picked("Free? (No.)", twins).id == "No."


def test_choices_are_offered_only_if_one_of_them_is_fairly_likely():
    def offered(*confidences):
        return len(worth_offering([Candidate(question="q", confidence=confidence) for confidence in confidences]))

    assert [offered(0.3, 0.2, 0.01), offered(0.1, 0.1), offered()] == [2, 0, 0]


@pytest.mark.parametrize(
    "text",
    [
        "转人工",
        "人工客服",
        "我要找真人",
        "轉人工！",
        "Can I talk to a real person?",
        "agent please",
        "I don't get it, let me speak to someone",
    ],
)
def test_asking_for_a_person_is_noticed(text):
    assert asks_for_person(fold(text))


@pytest.mark.parametrize(
    "text",
    [
        "不用转人工",
        "你是真人吗",
        "我想了解人工智能",
        "am I talking to a person",
        "I don't want to talk to an agent",
        "is it a one person job",
    ],
)
def test_mentioning_a_person_is_not_asking_for_one(text):
    assert not asks_for_person(fold(text))
