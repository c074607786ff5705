"""A message about nothing gets no answer, however few entries there are to be near to."""

import pytest
from support import TINY_FAQ, LoneBot, faq_sheet, write_files

SHEETS = {
    "en": faq_sheet(TINY_FAQ),
    "no ids": "question,answer\n" + "".join(f"{question},{answer}\n" for question, answer in TINY_FAQ.values()),
    "zh": "question,answer\n退货运费谁承担？,我们\n多久能送到？,三天\n怎么重置密码？,点链接\n几点开门？,九点\n",
    "small talk": "question,answer\nhi,Hello!\nthanks,Any time.\ntell me a joke,No.\n",
}


@pytest.fixture(scope="module")
def bots(tmp_path_factory):
    roots = {name: tmp_path_factory.mktemp("idle") for name in SHEETS}
    return {n: LoneBot("faq", write_files(root / "bot", {"faq.csv": SHEETS[n]}), root) for n, root in roots.items()}


@pytest.mark.parametrize(
    ("sheet", "messages"),
    [
        ("en", "hello|Thanks!|yes|ok|sure|1|42|what|help|bye|hiya|yep|much obliged|that is great|can you help"),
        ("zh", "谢谢|好的|嗯|再见|在吗|可以吗|辛苦了|多谢啦|好嘞|晓得了|下午好"),
    ],
)
def test_idle_talk_is_not_answered(bots, sheet, messages):
    assert [text for text in messages.split("|") if bots[sheet].propose(text).text] == []


@pytest.mark.parametrize(
    ("sheet", "text", "answer"),
    [
        ("en", "opening times", "Nine to five."),
        ("en", "forgot my login", "Use the link."),
        ("zh", "开门时间", "九点"),
        ("zh", "运费", "我们"),
        ("small talk", "hey there", "Hello!"),
        ("small talk", "cheers", "Any time."),
    ],
)
def test_a_short_question_and_the_bot_s_own_small_talk_are(bots, sheet, text, answer):
    assert bots[sheet].propose(text).text == answer


@pytest.mark.parametrize("sheet", ["en", "no ids"])
def test_a_question_that_a_short_sheet_leaves_out_is_not_answered(bots, sheet):
    messages = ["Do you sell gift cards?", "do you have an app", "is there a student discount", "are you hiring"]
    assert [text for text in messages if bots[sheet].propose(text).text] == []
