import pytest

from botmux.errors import InvalidRequestError
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_PROMPTED

ANNE = {"customer": "anne"}


def task_of(reply):
    acted = reply.outcome in (OUTCOME_ANSWERED, OUTCOME_PROMPTED) and reply.candidates[0].bot == "task"
    return reply.candidates[0].id if acted else None


def test_a_full_width_code_is_found_among_other_numbers(desk):
    assert desk.say("我要改寄", "５㎏那箱，单号ＫＤ２０４８").slots == {"order": "KD2048"}


def test_a_particle_is_not_part_of_the_value(desk):
    reply = desk.say("帮我改寄到成都吧")
    assert (reply.slots, reply.text) == ({"city": "成都"}, "订单号是多少？")


def test_one_sentence_fills_several_slots(desk):
    assert desk.say("请把kd7777改寄到魔都").slots == {"order": "KD7777", "city": "上海"}


def test_slots_of_one_type_are_told_apart_by_their_context(desk):
    assert desk.say("I need a courier to York from Bath").slots == {"origin": "Bath", "goal": "York"}


def test_a_bare_answer_goes_to_the_slot_that_was_asked_for(desk):
    assert desk.say("I need a courier", "York").slots == {"origin": "York"}
    assert desk.say("Bath please").slots == {"origin": "York", "goal": "Bath"}


def test_a_bare_answer_goes_to_no_other_slot(desk):
    reply = desk.say("我要改寄", "成都")
    assert not reply.slots
    assert reply.text.endswith("订单号是多少？")


@pytest.mark.parametrize(("said", "worth"), [("三千零十五元", "3015"), ("两万五", "25000")])
@pytest.mark.parametrize(
    ("when", "day", "time"), [("两个半小时后", "2027-03-10", "11:30"), ("下周三下午三点半", "2027-03-17", "15:30")]
)
def test_amounts_and_times_in_chinese(desk, said, worth, when, day, time):
    reply = desk.say("预约上门取件", "青禾路5号", when, said)
    assert reply.outcome == OUTCOME_ANSWERED
    assert reply.slots == {"address": "青禾路5号", "day": day, "time": time, "worth": worth}


@pytest.mark.parametrize(
    ("zone", "day"), [("", "2027-03-12"), ("America/New_York", "2027-03-11"), ("-05:00", "2027-03-11")]
)
def test_relative_dates_follow_the_requests_zone_or_else_the_bots(desk, zone, day):
    desk.say("courier from Leeds to York", time_zone=zone)
    assert desk.say("the day after tomorrow").slots["day"] == day


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../etc", "Asia"])
def test_an_unknown_time_zone_is_refused(desk, zone):
    with pytest.raises(InvalidRequestError, match="not a time zone"):
        desk.say("hello", time_zone=zone)


def test_a_slot_with_a_question_takes_its_default_when_skipped(desk):
    assert desk.say("courier from Leeds to York", "whatever").text == "Leeds to York on Thursday 11 March 2027."


def test_a_digression_is_answered_and_the_question_asked_again_once(desk):
    reply = desk.say("预约上门取件", "对了，运费谁出？")
    assert reply.text == "运费由寄件人承担。\n取件地址是哪里？"
    assert not reply.slots
    assert desk.say("嗯，青禾路 5 号Ｂ座").slots == {"address": "青禾路 5 号Ｂ座"}


def test_a_question_that_nobody_can_answer_is_no_address(desk):
    reply = desk.say("预约上门取件", "月球离地球多远？")
    assert (reply.outcome, reply.slots) == (OUTCOME_DECLINED, {})


def test_the_open_question_is_not_repeated_for_ever(desk):
    desk.say("我要改寄")
    assert ["订单号" in desk.say("运费谁出").text for _ in range(5)] == [True, True, True, False, False]
    assert desk.say("KD2048").slots == {"order": "KD2048"}


@pytest.mark.parametrize("noise", ["🥲📦", "", "\u3000", "vbnqzt plk"])
def test_noise_gets_no_answer_and_leaves_the_task_open(desk, noise):
    reply = desk.say("预约上门取件", noise)
    assert (reply.outcome, reply.slots) == (OUTCOME_DECLINED, {})
    assert reply.text.count("取件地址是哪里？") == 1
    assert desk.say("青禾路5号").slots == {"address": "青禾路5号"}


def test_a_change_past_the_limit_is_explained_and_the_value_kept(desk):
    reply = desk.say("buy 2 boxes", "change that to 40")
    assert "at most 10" in reply.text
    assert reply.slots == {"quantity": "2", "size": "small"}


@pytest.mark.parametrize(
    "correction",
    ["change that to 3", "actually 3", "not 2, 3", "make it three boxes", "change the quantity from 2 to 3"],
)
def test_a_correction_goes_to_the_slot_that_is_filled_not_the_one_asked_for(desk, correction):
    assert desk.say("buy 2 boxes", correction).slots == {"quantity": "3", "size": "small"}


@pytest.mark.parametrize(
    "correction", ["不是成都，是北京", "改成北京", "北京", "还是寄到北京吧", "好的，不过城市换成北京"]
)
def test_a_correction_in_chinese(desk, backend, correction):
    assert desk.say("帮我把KD2048改寄到成都", correction).slots == {"order": "KD2048", "city": "北京"}
    assert not backend.calls


@pytest.mark.parametrize("correction", ["地址改成望山街9号", "不是青禾路5号，是望山街9号", "应该是望山街9号吧"])
def test_free_text_is_corrected_by_its_name_or_its_value(desk, correction):
    assert desk.say("预约上门取件", "寄到青禾路5号", correction).slots == {"address": "望山街9号"}


def test_no_at_the_confirmation_asks_what_to_change(desk):
    assert "哪一项" in desk.say("帮我把KD2048改寄到成都", "不对").text
    assert desk.say("城市").text == "寄到哪里？"
    assert desk.say("上海").slots["city"] == "上海"


def test_two_values_for_one_slot_are_asked_about_again(desk):
    assert desk.say("I want to buy boxes", "2 or 3").text.endswith("How many?")


def test_an_invalid_choice_lists_the_choices(desk):
    assert "成都、北京、上海" in desk.say("我要改寄", "KD2048", "火星").text


def test_a_slot_counts_only_while_its_condition_holds(desk):
    assert desk.say("I need 2 boxes for floor 5").text == "Is there a lift?"
    assert desk.say("nope").slots["lift"] == "no"
    assert "lift" not in desk.say("sorry, the floor is 1").slots


def test_choices_stay_as_they_were_typed(desk):
    assert desk.say("buy 2 boxes", "change the size to 007").slots["size"] == "007"


def test_another_task_interrupts_and_the_first_resumes(desk):
    assert desk.say("帮我改寄到成都", "先帮我取消订单").text == "要取消哪个订单？"
    assert desk.say("KD1111", "是的").text == "已取消。\n我们继续“改寄”。订单号是多少？"
    assert desk.say("KD2222").slots == {"order": "KD2222", "city": "成都"}


@pytest.mark.parametrize("words", ["算了", "取消", "不改寄了", "never mind", "stop please"])
def test_a_task_can_be_given_up(desk, backend, words):
    reply = desk.say("帮我把KD2048改寄到成都", words)
    assert (reply.outcome, reply.slots) == (OUTCOME_ANSWERED, {})
    assert task_of(desk.say("是的")) is None
    assert not backend.calls


def test_cancel_is_neither_yes_nor_no_where_cancelling_is_the_task(desk, backend):
    assert "yes or no" in desk.say("cancel order KD2048", "cancel").text
    assert not backend.calls
    assert desk.say("yes, cancel it").text == "Cancelled."


def test_why_gets_the_operators_reason_or_a_general_one(desk):
    assert desk.say("我要改寄", "为什么要单号？").text == "要用单号找到包裹。订单号是多少？"
    assert "城市" in desk.say("KD2048", "为什么").text


def test_the_user_cannot_overwrite_what_the_client_knows(desk, backend):
    desk.say("I need 2 boxes for floor 1", known_slots=ANNE)
    reply = desk.say("change the account to bob")
    assert "can't be changed" in reply.text
    desk.say("yes")
    assert backend.calls[0].body["slots"]["customer"] == "anne"


def test_a_slot_from_the_client_is_never_taken_from_the_user(desk, backend):
    assert "sign in" in desk.say("what is my balance, my account is bob").text
    assert desk.say("what is my balance", known_slots=ANNE).text == "You have $5."
    assert "sign in" in desk.say("what is my balance", known_slots={"customer": ""}).text
    assert len(backend.calls) == 1


@pytest.mark.parametrize(
    "text",
    [
        "先别取消订单",
        "我不想取消订单",
        "订单不用取消了",
        "我不取消订单了",
        "订单取消不了",
        "怎么取消订单",
        "please don't cancel my order",
        "I do not want to cancel the order",
        "my order, don't cancel it",
        "I never asked you to cancel my order",
        "I decided against cancelling the order",
        "取消订单就免了",
        "I can't cancel my order",
        "how do I cancel my order?",
    ],
)
def test_a_negation_a_complaint_or_a_how_to_question_starts_no_task(desk, later_release, text):
    assert task_of(desk.say(text)) is None
    desk.restart(later_release)
    assert task_of(desk.say(text, session_id="with no FAQ to compete")) is None


@pytest.mark.parametrize(
    "text",
    ["不想要了，取消订单", "别等了直接取消订单", "I can't wait, cancel my order", "don't forget to cancel my order"],
)
def test_a_negation_of_something_else_is_no_obstacle(desk, text):
    assert task_of(desk.say(text)) == "cancel"


def test_wanting_something_done_is_no_negation(desk):
    assert task_of(desk.say("I want you to cancel my order")) == "cancel"


@pytest.mark.parametrize("text", ["我想问运费谁出", "I need to check your opening hours"])
def test_a_wish_to_look_something_up_is_not_a_pause(desk, text):
    assert desk.say("我要改寄", text).candidates[0].bot == "faq"


def test_someone_who_cannot_cancel_gets_help(desk, later_release):
    assert "拒收" in desk.say("订单取消不了").text
    desk.restart(later_release)
    offer = desk.say("订单取消不了")
    assert (offer.outcome, offer.suggestions[0]) == (OUTCOME_CLARIFY, "取消订单")
    assert desk.say("1").text == "要取消哪个订单？"


def test_a_task_goes_on_when_a_release_drops_the_slot_that_it_asked_for(desk, backend, later_release):
    desk.say("我要改寄", "KD2048")
    desk.restart(later_release)
    reply = desk.say("成都")
    assert "更新" in reply.text
    assert reply.slots == {"order": "KD2048"}
    assert desk.say("好").text == "订单 KD2048 将寄往网点。"


def test_a_release_that_changes_what_was_confirmed_is_confirmed_again(desk, backend, later_release):
    desk.say("帮我把KD2048改寄到成都")
    desk.restart(later_release)
    assert desk.say("好").outcome == OUTCOME_PROMPTED
    assert not backend.calls


def test_a_task_that_a_release_drops_ends_and_says_so(desk, later_release):
    desk.say("预约上门取件")
    desk.restart(later_release)
    assert "更新" in desk.say("青禾路5号").text
    assert desk.say("取消订单").text == "要取消哪个订单？"
