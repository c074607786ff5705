import pytest

from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED


def said(replies):
    return [reply.candidates[0].values[0] if reply.text else None for reply in replies]


def test_a_chinese_follow_up_keeps_the_subject_and_then_the_relation(lamps):
    replies = lamps.talk("青禾台灯保修多久", "那功率呢", "落地灯呢", "它多少钱")
    assert said(replies) == ["2年", "9W", "24W", "399元"]
    assert [reply.subject for reply in replies] == ["青禾台灯", "青禾台灯", "青禾落地灯", "青禾落地灯"]
    assert [reply.continues for reply in replies] == [False, True, True, True]


def test_an_english_follow_up_keeps_the_subject_and_then_the_relation(products):
    texts = (
        "How long is the warranty on the Aurora?",
        "and the wattage?",
        "what about the floor lamp?",
        "is it black?",
    )
    assert said(products.talk(*texts)) == ["2 years", "9 W", "15 W", "Yes"]


def test_the_winner_of_a_superlative_becomes_the_subject(products):
    assert said(products.talk("what's the cheapest lamp", "who makes it?")) == ["Dune Clip Light", "Lumen Works"]


def test_a_pronoun_may_be_compared_with_a_name(products):
    assert said(products.talk("how much is the Cove", "is it heavier than the Dune Clip Light?")) == ["$35", "Yes"]


def test_a_follow_up_that_fits_several_entities_asks_which(lamps):
    reply = lamps.talk("云川灯泡多少钱", "落地灯呢")[1]
    assert reply.outcome == OUTCOME_CLARIFY
    assert [lamps.values(choice.question) for choice in reply.candidates] == [["399元"], ["1299元"]]


@pytest.mark.parametrize(
    "text", ["那重量呢", "云川灯泡呢", "云川灯泡保修多久", "紫云吊灯的功率呢", "运费多少钱", "谢谢"]
)
def test_a_follow_up_is_never_answered_with_the_last_subject_s_other_fact(lamps, text):
    reply = lamps.talk("青禾台灯保修多久", text)[1]
    assert (reply.outcome, reply.continues) == (OUTCOME_DECLINED, False)


def test_a_subject_from_another_bot_is_followed_but_leaves_the_others_a_say(products):
    reply = products.propose("how much is it?", subject="Nova Buds Pro")
    assert (reply.candidates[0].values, reply.continues) == (["$99"], False)


def test_with_no_subject_a_follow_up_is_declined(products):
    assert products.values("and the wattage?") is None


@pytest.mark.parametrize("state", [b"\xff", b"1{", b"1[1]", b"9[]", b'1["Gone", [["gone", false]], false]'])
def test_a_state_from_another_version_or_release_is_forgotten(products, state):
    assert products.values("what about the Cove?", state=state, spoke_last=True) is None
    assert products.values("how much is the Cove?", state=state, spoke_last=True) == ["$35"]
