from datetime import UTC, datetime

import pytest

from botmux.language.folding import Folded
from botmux.language.values.found import Calendar
from botmux.services.task.building.examples import Utterance
from botmux.services.task.building.records import record
from botmux.services.task.dialogue.extraction import SlotExtractor
from botmux.services.task.dialogue.state import Frame
from botmux.services.task.spec import TaskSpec
from botmux.services.task.task import Task

SLOTS = {
    "who": {"type": "name", "ask": "Who is it for?"},
    "phone": {"type": "phone", "ask": "Which number?"},
    "where": {"type": "address", "ask": "Where to?"},
    "bags": {"type": "number", "default": "1"},
}
TASK = Task(record("deliver", TaskSpec(slots=SLOTS), [Utterance("order a delivery"), Utterance("帮我下单")]))


def extractor(text):
    """The examples mark no value, so the build would train no tagger."""
    return SlotExtractor(TASK, Folded.of(text), Calendar(datetime(2027, 3, 10, tzinfo=UTC)), lambda _: [])


def taken(values):
    return {name: found.value for name, found in values.items() if not found.tentative}


def answer(slot, text):
    return taken(extractor(text).free_text(TASK.slots[slot], Frame("deliver", "en", asked=slot)))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("I'm Tamsin Vale", "Tamsin Vale"),
        ("it's for Mary O'Neil, thanks", "Mary O'Neil"),
        ("This is Will speaking", "Will"),
        ("我的名字是林小禾", "林小禾"),
        ("叫我小李就行", "小李"),
        ("I forgot my password", None),
        ("I'm still thinking", None),
        ("我密码忘了", None),
        ("马上就来", None),
    ],
)
def test_a_name_is_taken_without_the_words_around_it(text, name):
    assert answer("who", text).get("who") == name


@pytest.mark.parametrize("asked", ["who", "where"])
@pytest.mark.parametrize(
    ("text", "who", "where"),
    [
        ("王芳 13700001234 广东省深圳市科技路8号", "王芳", "广东省深圳市科技路8号"),
        ("深圳市南山区科技路8号，王芳13700001234", "王芳", "深圳市南山区科技路8号"),
        ("姓名：王芳，电话：13700001234，地址：科技路8号", "王芳", "科技路8号"),
        ("Jo Lee, 13700001234, 4 Elm Road, Little Hampton", "Jo Lee", "4 Elm Road, Little Hampton"),
        ("my name is Jo and I live at 4 Elm Road, my number is 13700001234", "Jo", "4 Elm Road"),
    ],
)
def test_one_message_gives_a_name_a_number_and_an_address(asked, text, who, where):
    wanted = {"who": who, "phone": "13700001234", "where": where}
    assert answer(asked, text) == wanted
    assert taken(extractor(f"order a delivery, {text}").opening) == wanted


@pytest.mark.parametrize("text", ["call me Friday", "moving house to 4 Elm Road", "刚搬到科技路8号"])
def test_the_words_of_a_request_are_no_name_or_address(text):
    assert not extractor(f"order a delivery, {text}").opening


@pytest.mark.parametrize("text", ["same as last time", "not 4 Elm Road", "4 Elm Road or 6 Oak Lane", "我在开会"])
def test_what_is_not_plainly_one_address_is_not_taken(text):
    assert not answer("where", text)


@pytest.mark.parametrize(
    ("old", "text", "new"),
    [
        ("8 Mill Lane, Exampleton", "sorry, 9 Mill Lane, Exampleton", "9 Mill Lane, Exampleton"),
        ("8 Mill Lane, Exampleton", "sorry, 9 Mill Lane", "9 Mill Lane, Exampleton"),
        ("8 Mill Lane, Exampleton", "it's 18 not 8", "18 Mill Lane, Exampleton"),
        ("8 Mill Lane, Exampleton", "no, 7 High Street", "7 High Street"),
        ("Flat 2, 8 Mill Lane", "flat 5", "Flat 5, 8 Mill Lane"),
        ("科技路8号1803", "门牌号是1805不是1803", "科技路8号1805"),
        ("深圳市科技路8号3栋", "不对，是科技路9号", "深圳市科技路9号3栋"),
    ],
)
def test_a_correction_goes_to_the_slot_that_it_resembles(old, text, new):
    frame = Frame("deliver", "en", {"where": old, "who": "Jo Lee"}, "confirm")
    assert taken(extractor(text).following(frame, any_order=False).values) == {"where": new}


@pytest.mark.parametrize(
    "text", ["不想说", "I'd rather not say", "等我问一下", "[捂脸]", "我记不清了", "等下，运费谁出"]
)
def test_a_refusal_a_pause_or_a_question_is_no_address(desk, text):
    reply = desk.say("预约上门取件", text)
    assert not reply.slots
    assert reply.text.endswith("取件地址是哪里？")


def test_keywords_get_their_answer_and_are_proposed_if_the_user_insists(desk):
    assert desk.say("预约上门取件", "opening hours").text.startswith("We open")
    assert desk.say("opening hours").text == "地址填“opening hours”，可以吗？"


def test_a_place_with_no_street_is_still_an_address(desk):
    assert desk.say("预约上门取件", "公司前台").slots == {"address": "公司前台"}


def test_a_changed_address_is_said_aloud(desk):
    assert (
        desk.say("预约上门取件", "青禾路5号1803", "是1805不是1803").text == "好的，地址已改为青禾路5号1805。哪天取件？"
    )
