import pytest

from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_HANDOFF, OUTCOME_PROMPTED


def given(reply):
    """The id of what answered, or for a document its heading. None if nothing did."""
    if reply.outcome not in (OUTCOME_ANSWERED, OUTCOME_PROMPTED):
        return None
    best = reply.candidates[0]
    return best.citation.heading.rpartition(" > ")[2] if best.bot == "reader" else best.id


def cases(*rows):
    return pytest.mark.parametrize(("bot", "text", "wanted"), rows, indirect=["bot"])


@cases(("en", "Do you accept PayPal?", "f01"), ("zh", "能不能用花呗", "f01"))
def test_what_only_an_answer_says_finds_its_entry(bot, text, wanted):
    assert given(bot.ask(text)) == wanted


@cases(("en", "cancel", "f02"), ("en", "static ip", "f03"), ("zh", "加氟", "f08"), ("zh", "维修网点", "f09"))
def test_a_keyword_finds_its_entry(bot, text, wanted):
    assert given(bot.ask(text)) == wanted


@cases(
    ("en", "How do I factory reset my router?", "Factory reset"),
    ("en", "what does a red light mean", "What the lights mean"),
    ("en", "your engineer never showed up", "f07"),
    ("en", "It's still dead. I'm not doing any more troubleshooting. Please just send an engineer out.", "engineer"),
    ("en", "How much is Fibre 500?", "Fibre 500/Monthly price"),
    ("zh", "你好，我上个月在你们店里买了台冰箱，用着还行，就是公司要报销，发票去哪里开？", "f14"),
)
def test_the_right_bot_answers_where_several_share_the_subject(bot, text, wanted):
    assert given(bot.ask(text)) == wanted


def test_an_entry_with_paraphrases_does_not_take_a_lone_question_s_message(zh):
    assert zh.ask("空调怎么连wifi").candidates[0].id == "f07"


@pytest.mark.parametrize(
    ("bot", "text"),
    [
        ("en", "Can I buy the router outright?"),
        ("en", "do you sell mobile phones"),
        ("zh", "怎么修改绑定的手机号"),
        pytest.param("zh", "洗碗机不排水怎么办", marks=pytest.mark.xfail(reason="a sibling product's fault is taken")),
    ],
    indirect=["bot"],
)
def test_a_near_miss_gets_no_answer(bot, text):
    assert given(bot.ask(text)) is None


@cases(("zh", "闻到燃气味怎么办", "f03"), ("en", "a man phoned and wanted my bank details", "f13"))
def test_an_urgent_entry_is_preferred_to_routine_advice(bot, text, wanted):
    assert given(bot.ask(text)) == wanted


@cases(
    ("en", "Do you support IPv6? And can I get a static IP?", ["/56", "£5"]),
    ("zh", "保修几年，延保怎么买", ["三年", "延保服务"]),
    ("en", "What are your opening hours? Also, can I book an engineer?", ["8am", "Which day"]),
)
def test_two_questions_get_two_answers_in_their_order(bot, text, wanted):
    reply = bot.ask(text)
    assert 0 <= reply.text.find(wanted[0]) < reply.text.find(wanted[1])


@cases(
    ("en", "Do you support IPv6? And do you sell printer ink?", "I can answer only part of that."),
    ("zh", "保修几年？你们招不招暑假工？", "您的问题我只能回答一部分。"),
    ("en", "Do you support IPv6? Is IPv6 available on your network?", "Yes"),
)
def test_a_question_that_is_left_unanswered_is_owned_up_to(bot, text, wanted):
    reply = bot.ask(text)
    assert (reply.outcome, reply.text[: len(wanted)]) == (OUTCOME_ANSWERED, wanted)


@cases(
    ("zh", ("空调移机多少钱", "柜机呢"), "f12"),
    ("en", ("How much does moving home cost?", "and a business line?"), "f10"),
    ("en", ("How much does moving home cost?", "and what are your opening hours?"), "f12"),
    ("en", ("where is my order", "can I change that date?"), None),
    ("zh", ("空调移机多少钱", "冰箱呢"), None),
)
def test_a_follow_up_is_read_with_the_last_question(bot, text, wanted):
    assert given(bot(*text)[-1]) == wanted


def test_a_question_in_the_other_language_finds_its_entry_and_noise_does_not_change_the_language(zh):
    for text, question in (("How long is the warranty?", "保修期是多久"), ("How do I get an invoice?", "怎么开发票")):
        reply = zh.ask(text)
        assert question in (reply.suggestions if reply.outcome == OUTCOME_CLARIFY else [reply.candidates[0].question])
    assert zh.ask("rg").language == "zh"


def test_choices_come_from_any_bot_and_each_can_be_picked_or_all_refused(en):
    asked = en.ask("phone")
    assert (asked.outcome, asked.suggestions[-1]) == (OUTCOME_CLARIFY, "None of these")
    for place, choice in enumerate(asked.candidates[: len(asked.suggestions) - 1], 1):
        assert en("phone", str(place))[1].candidates[0].id == choice.id
    for refusal in ("None of these", "0", "neither"):
        refused = en("phone", refusal)[1]
        assert (refused.outcome, list(refused.candidates)) == (OUTCOME_DECLINED, [])


@cases(
    ("en", ("what is the capital of Peru", "who won the cup in 1966"), "Talk to a person"),
    ("zh", ("月亮有多大", "明天股票会涨吗"), "转人工"),
    ("zh", ("叫你们经理来，不然我打12315",), "转人工"),
    ("zh", ("找个活人跟我说",), "转人工"),
    ("en", ("this is a disgrace, get me whoever is in charge",), "Talk to a person"),
)
def test_a_person_is_offered_after_two_failures_or_on_anger(bot, text, wanted):
    *earlier, offer, taken = bot(*text, wanted)
    assert [reply for reply in earlier if wanted in reply.suggestions] == []
    assert wanted in offer.suggestions
    assert taken.outcome == OUTCOME_HANDOFF


def test_a_yes_takes_the_offer_of_a_person_and_an_answer_starts_the_count_again(en):
    strays = ("what is the capital of Peru", "who won the cup in 1966")
    assert en(*strays, "yes please")[-1].outcome == OUTCOME_HANDOFF
    assert not en(*strays, "no thanks")[-1].suggestions
    assert not en(strays[0], "Do you support IPv6?", strays[1])[-1].suggestions


def test_nobody_is_offered_where_nobody_can_come(shop):
    replies = shop("what is the capital of Peru", "who won the cup in 1966", "how far away is the moon")
    assert "Talk to a person" not in replies[-1].suggestions


def test_plain_text_keeps_a_link_s_address(en):
    assert "https://example.com/check" in en.ask("Is fibre available at my address?", plain_text=True).text


def test_a_need_between_a_greeting_and_thanks_is_answered(en):
    assert (
        given(en.ask("morning all, hope you are keeping well, just one thing: do you support IPv6? many thanks"))
        == "f04"
    )


def test_a_pronoun_finds_the_subject_across_another_question(en):
    reply = en("How much is Fibre 500?", "Do you support IPv6?", "how fast is it?")[-1]
    assert given(reply).startswith("Fibre 500/")


def test_a_task_that_is_picked_from_the_choices_keeps_the_values_of_the_message(en):
    offered, picked = en("how do I book an engineer for tomorrow?", "Book an engineer")
    assert (offered.outcome, offered.slots) == (OUTCOME_CLARIFY, {})
    assert picked.text.startswith("An engineer will come on")
