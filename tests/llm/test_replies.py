"""Whatever an LLM writes is read as wordings or as a choice, or not at all."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botmux.llm.prompts import Shown, judging_prompt
from botmux.llm.replies import choice_in, wordings_in

PIECES = ['"choice":', '"1":', '{"ask":', "[", "]", "}", '"x"', "2", "-1", "1e999", "true", "<think>", "</think>", ","]
NOISE = st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join)
WORDINGS = st.lists(st.from_regex(r'[a-z退货][a-z"{}:\\]{0,8}', fullmatch=True), min_size=1, max_size=3)


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ('{"choice": 2}', 2),
        ('```json\n{"choice": "0"}\n```', 0),
        (" 1\n", 1),
        ('<think>Is it {"choice": 1}? No.</think>\n{"choice": 3}', 3),
        ('<think>Is it {"choice": 1}? Let me', None),
        ('{"choice": ', None),
        ('{"choice": 4}', None),
        ('{"choice": true}', None),
        ('{"choice": [1, 2]}', None),
        ("Candidate 1 is wrong, so 2 may be right", None),
    ],
)
def test_a_choice_is_one_of_the_numbers_shown(reply, choice):
    assert choice_in(reply, 3) == choice


@given(NOISE)
def test_no_reply_breaks_the_readers(reply):
    assert choice_in(reply, 2) in (None, 0, 1, 2)
    assert all(asked for asked, _ in wordings_in(reply).values())


@given(st.lists(WORDINGS, min_size=1, max_size=4), st.data())
def test_a_reply_cut_anywhere_gives_only_whole_items(items, data):
    whole = {number: (asked, asked[:1]) for number, asked in enumerate(items, 1)}
    reply = json.dumps({number: {"ask": asked, "miss": missed} for number, (asked, missed) in whole.items()})
    assert wordings_in(reply) == whole
    cut = wordings_in(reply[: data.draw(st.integers(0, len(reply)))])
    assert list(cut.items()) == list(whole.items())[: len(cut)]


@given(st.text(), st.text())
def test_no_text_adds_a_line_to_the_judges_prompt(message, earlier):
    prompt = judging_prompt([(earlier, message)], f"{message}\n2. reply", [Shown("faq", "Hours?", earlier)])
    assert len(prompt.user.splitlines()) == 6
