"""Which unit of a document is the reply, and how a long one goes on."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LoneBot, write_files

from botmux.services.reader.reading.replies import GO_ON
from botmux.services.reader.retrieval.sections import SECTION_BYTES
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED

CARE = [f"In week {n} of each year, oil hinge {n} and wipe the frame around it with a dry cloth." for n in range(40)]
STEPS = ["1. Open the app.", "2. Tap Wi-Fi, then Guest.", "3. Choose a name and a password.", "4. Tap Save."]
EN = {
    "docs/desk.md": f"""# Standing desk

## Assembly

Two people are needed.

1. Lay the top face down on a blanket.
2. Screw the legs to the frame.
3. Turn the desk upright.

Tighten the screws again after a week.

## Guest network

A guest network keeps visitors apart from your own devices. It stays on for 12 hours.

{chr(10).join(STEPS)}

## Delete a saved height

Hold the M button and the preset's number for five seconds. The display shows CLR.

## Eco mode

Eco mode dims the display. It also slows the motor, and uses a third less power.

## Moving house

Follow the steps below:

### Before the move

Lower the desk fully and unplug it.

### After the move

Let it stand for an hour.

## Yearly care

{(2 * chr(10)).join(CARE)}

## Sizes

| Model | Width | Load |
|---|---|---|
| Slim | 120 cm | 60 kg |
| Wide | 160 cm | 90 kg |
""",
    "docs/questions.md": """# Common questions

## Can I collect my order?

Yes, from the Leeds warehouse on weekdays.

## Do you take away the old furniture?

For £20 the driver takes one item with them.
""",
}
ZH = {
    "docs/书桌.md": f"""# 升降书桌

## 组装

需要两个人配合。

1. 把桌面朝下放在毯子上。
2. 把桌腿拧到框架上。
3. 把书桌翻正。

注意：一周后请再次拧紧螺丝。

## 删除记忆高度

同时按住M键和数字键五秒。屏幕显示CLR。

## 年度保养

{(2 * chr(10)).join(f"每年第{n}周，请给第{n}号铰链上油，并用干布擦拭周围的框架。" for n in range(40))}
"""
}


@pytest.fixture(scope="module")
def en(tmp_path_factory):
    return LoneBot("reader", write_files(tmp_path_factory.mktemp("en"), EN), tmp_path_factory.mktemp("built"))


@pytest.fixture(scope="module")
def zh(tmp_path_factory):
    return LoneBot("reader", write_files(tmp_path_factory.mktemp("zh"), ZH), tmp_path_factory.mktemp("built"))


def reply(bot, text):
    response = bot.propose(text)
    assert response.outcome == OUTCOME_ANSWERED
    return response.candidates[0].text


@pytest.mark.parametrize(
    ("bot", "text", "first", "last"),
    [
        ("en", "how do I put it together?", "Two people are needed.", "Tighten the screws again after a week."),
        ("en", "How do I set up a guest network?", "A guest network", STEPS[-1]),
        ("en", "how can I get rid of a saved height", "Hold the M button", "CLR."),
        ("en", "What is eco mode?", "Eco mode dims", "less power."),
        ("zh", "书桌怎么装起来", "需要两个人配合。", "再次拧紧螺丝。"),
        ("zh", "怎么去掉存好的高度", "同时按住", "CLR。"),
    ],
)
def test_how_and_what_is_get_the_whole_section_that_they_mean(request, bot, text, first, last):
    said = reply(request.getfixturevalue(bot), text)
    assert (said[: len(first)], said[-len(last) :]) == (first, last)


def test_a_fact_gets_its_sentence_or_its_row(en):
    assert reply(en, "How many hours does the guest network stay on?") == "It stays on for 12 hours."
    assert reply(en, "What is the load of the Wide model?") == "Model: Wide; Width: 160 cm; Load: 90 kg"


def test_a_lead_in_comes_with_the_subsections_that_it_leads_to(en):
    found = [one.text for one in en.propose("what are the steps for moving house").candidates]
    assert "Follow the steps below:" not in found
    assert any(
        text.startswith("Follow the steps below:\nBefore the move\nLower") and "an hour" in text for text in found
    )


def test_a_list_of_questions_is_matched_by_its_questions_and_offered_under_them(en):
    best = en.propose("can I pick it up myself").candidates[0]
    assert (best.question, best.text) == ("Can I collect my order?", "Yes, from the Leeds warehouse on weekdays.")


@pytest.mark.parametrize(("bot", "text", "more"), [("en", "yearly care", "and then?"), ("zh", "年度保养", "然后呢")])
def test_a_long_answer_goes_on_to_its_end_with_nothing_lost_or_said_twice(request, bot, text, more):
    language, bot = bot, request.getfixturevalue(bot)
    response = bot.propose(text)
    parts = [response.candidates[0].text]
    while response.suggestions:
        assert response.suggestions == [GO_ON[language]]
        asked = more if len(parts) % 2 else GO_ON[language]
        response = bot.propose(asked, state=response.state, spoke_last=True)
        assert response.continues
        parts.append(response.candidates[0].text)
    whole = next(iter((EN if language == "en" else ZH).values())).partition(f"## {text.capitalize()}\n")[2]
    assert "\n".join(parts).splitlines() == list(filter(None, whole.partition("##")[0].splitlines()))
    assert len(parts) > 1 and max(len(part.encode()) for part in parts) <= SECTION_BYTES
    assert not bot.propose(more, state=response.state, spoke_last=True).continues


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["怎么", "组装", "保养", "铰链", "第3周", "多少", "删除", "？", "桌腿"]), min_size=1))
def test_every_candidate_is_found_again_by_its_id_and_none_is_a_heading(zh, words):
    for candidate in zh.propose("".join(words)).candidates:
        assert zh.propose("1", chosen=candidate.id).candidates[0].text == candidate.text
        assert candidate.text not in candidate.citation.heading


def test_a_page_s_public_address_is_its_source(tmp_path):
    page = (
        '<link rel="canonical" href="https://example.com/help/hours"><h1>Hours</h1><p>We close at six on Fridays.</p>'
    )
    bot = LoneBot("reader", write_files(tmp_path / "bot", {"docs/hours.html": page}), tmp_path)
    response = bot.propose("When do you close on Fridays?")
    assert response.candidates[0].citation.url == "https://example.com/help/hours"
    assert response.text.endswith("Source: Hours (https://example.com/help/hours)")
