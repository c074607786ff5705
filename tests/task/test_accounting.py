"""No wrong value is taken in silence: valid values, wrapped in words that change what they mean."""

from random import Random

import pytest

from botmux.services.task.dialogue.yes_no_answers import yes_no_mention

# For each slot: the turns that lead to its question, and ways to give a value, with what they come to.
SLOTS = {
    "en": {
        "quantity": (["I want to buy boxes"], {"3": "3", "seven": "7", "4 boxes": "4"}),
        "day": (["courier from Leeds to York"], {"Friday": "2027-03-12", "6 May": "2027-05-06"}),
        "origin": (["I need a courier"], {"York": "York", "bath": "Bath"}),
        "order": (["cancel my order"], {"KD2048": "KD2048", "kd7001": "KD7001"}),
    },
    "zh": {
        "day": (["预约上门取件", "青禾路5号"], {"周五": "2027-03-12", "5月6日": "2027-05-06"}),
        "time": (["预约上门取件", "青禾路5号", "周五"], {"下午三点": "15:00", "10点半": "10:30"}),
        "worth": (["预约上门取件", "青禾路5号", "周五", "三点"], {"三百块": "300", "80元": "80"}),
        "city": (["我要改寄", "KD2048"], {"成都": "成都", "魔都": "上海"}),
    },
}
HARMLESS = {
    "en": ["{}", "{} please", "um, {} I think", "let's go with {}, thanks", "{} would be great", "not {other}, {}"],
    "zh": ["{}", "就{}吧", "嗯，{}，谢谢", "{}没问题", "{other}不行，{}吧", "不是{other}，是{}", "{other}，不对，{}"],
}
DENYING = {
    "en": ["not {}", "anything but {}", "I don't want {}", "{} is no good", "{} or {other}", "neither {} nor {other}"],
    "zh": ["不要{}", "除了{}都行", "{}不行", "{}或者{other}", "{}和{other}都不行", "我不想要{}"],
}
BLURRING = {
    "en": ["about {}", "{} or so", "after {}", "at least {}", "between {} and {other}", "{} minus one", "twice {}"],
    "zh": ["大概{}", "{}左右", "{}以后", "最多{}", "{}到{other}", "{}的一半"],
}
UNKNOWN = {"en": ["{} quandary", "{} if it snows"], "zh": ["{}鹦鹉", "{}，如果下雪的话"]}
NOT_SCALAR = ("origin", "city", "order")


def replies(desk, language, wrappings, without=()):
    """Each wrapping around a value of two slots, as (message, slot, the bare value, the reply)."""
    random, slots = Random(0), {name: own for name, own in SLOTS[language].items() if name not in without}
    for number, wrapping in enumerate(wrappings[language]):
        for name in random.sample(sorted(slots), 2):
            turns, values = slots[name]
            value, other = random.sample(sorted(values), 2)
            text = wrapping.format(value, other=other)
            yield text, name, values[value], desk.say(*turns, text, session_id=f"{language} {number} {name}")


@pytest.mark.parametrize("language", SLOTS)
def test_words_that_change_nothing_are_no_obstacle(desk, language):
    for text, name, value, reply in replies(desk, language, HARMLESS):
        assert reply.slots.get(name) == value, text


@pytest.mark.parametrize("language", SLOTS)
@pytest.mark.parametrize(("wrappings", "without"), [(DENYING, ()), (BLURRING, NOT_SCALAR), (UNKNOWN, ["order"])])
def test_a_value_is_not_taken_past_words_that_may_change_it(desk, language, wrappings, without):
    for text, name, _, reply in replies(desk, language, wrappings, without):
        assert name not in reply.slots, text


def test_a_rough_value_is_proposed_and_taken_on_a_yes(desk):
    assert desk.say("预约上门取件", "青禾路5号", "周五", "下午两三点吧").text == "time填“14:00”，可以吗？"
    assert desk.say("不行").text == "几点取件？"
    assert desk.say("四点左右", "可以").slots["time"] == "16:00"


def test_thanks_for_another_answer_do_not_accept_a_proposal(desk):
    assert "quantity" not in desk.say("I want to buy boxes", "about 4", "When are you open?", "great, thanks").slots
    assert desk.say("yes").slots["quantity"] == "4"


@pytest.mark.parametrize("text", ["buy 2 boxes and 3 crates", "buy 2 or 3 boxes", "buy more than 3 boxes"])
def test_a_second_or_inexact_number_fills_no_slot(desk, text):
    reply = desk.say(text)
    assert reply.text.endswith("How many?")
    assert reply.slots == {"size": "small"}


@pytest.mark.parametrize("text", ["我昨天下的单，预约上门取件", "箱子今天装完了，叫快递员来取件"])
def test_a_date_in_the_story_is_not_the_date_that_is_wanted(desk, text):
    reply = desk.say(text)
    assert "day" not in reply.slots
    assert "不能早于" not in reply.text


@pytest.mark.parametrize(
    ("answer", "lift"),
    [("absolutely not", "no"), ("yeah no", "no"), ("no, we have stairs", "no"), ("yes, a big one", "yes")]
    + [
        (answer, None)
        for answer in ("yes but it is broken", "sure, I don't think so", "不是没有", "right, so who pays")
    ],
)
def test_a_yes_or_no_is_read_to_its_end(desk, answer, lift):
    assert desk.say("I need 2 boxes for floor 5", answer).slots.get("lift") == lift


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("rent one with [cover]", "yes"),
        ("rent one, i don't want [cover]", "no"),
        ("rent one without [cover]", "no"),
        ("租一台,[保险]不用了", "no"),
        ("i can't drive without [cover]", ""),
    ],
)
def test_an_option_in_a_request_is_read_with_its_negators(text, said):
    assert yes_no_mention(text.replace("[", "").replace("]", ""), text.index("["), text.index("]") - 1) == said


def test_a_change_to_a_default_is_said_aloud(desk):
    assert desk.say("buy 2 boxes", "make it large").text.startswith("OK, the size is now large.")


def test_a_number_after_a_refused_change_is_for_that_slot_and_can_be_undone(desk):
    desk.say("buy 2 boxes", "1", "Anne", "change the quantity to 30")
    assert desk.say("ok 5 then").text.startswith("OK, the quantity is now 5.")
    assert desk.say("never mind that change").slots["quantity"] == "2"


def test_a_correction_that_fits_two_slots_is_asked_about(desk):
    assert desk.say("buy 2 boxes", "1", "Anne", "actually 4").text == 'Shall I put "4" as the floor?'


def test_a_shift_counts_from_the_value_that_the_slot_has(desk):
    assert desk.say("预约上门取件", "青禾路5号", "周五", "三点", "推迟半小时", "好").slots["time"] == "15:30"


def test_a_question_beside_an_answer_is_answered_too(desk):
    reply = desk.say("我要改寄", "KD2048。运费谁出？")
    assert (reply.text, reply.slots) == ("运费由寄件人承担。\n\n寄到哪里？", {"order": "KD2048"})
