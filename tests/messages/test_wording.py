"""How a message is worded, and which language a reader gets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botmux.errors import ContentError, Place
from botmux.messages import Lazy, labelled, preferred_language, speaking, tr, worded_in
from botmux.runtime.bots import Trace


@pytest.mark.parametrize(
    ("accepted", "language"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh"),
        ("en-GB,en;q=0.9,zh;q=0.8", "en"),
        ("fr, en;q=0.5, ZH-Hant;q=0.6", "zh"),
        ("zh;q=0", "en"),
        ("zh_CN.UTF-8", "zh"),
        ("de:zh_TW:en", "zh"),
        *((other, "en") for other in ("", "*", "C.UTF-8", "zha", "fr-ZH")),
    ],
)
def test_the_language_is_the_best_liked_one_that_there_is(accepted, language):
    assert preferred_language(accepted) == language


@pytest.mark.parametrize(("count", "said"), [(0, "0 passages"), (1, "1 passage"), (1200, "1,200 passages")])
def test_english_has_its_plurals(count, said):
    assert tr("indexing {count:,} {count:passage|passages}", count=count) == f"indexing {said}"


def test_an_error_is_worded_again_with_its_place_its_lists_and_the_messages_inside_it():
    problem = tr("both changed {named:and}", named=[Lazy("the questions"), Lazy("the answer")])
    error = ContentError(Place("faq.xlsx", 3, sheet="售后"), problem + tr(" and more") * True + tr("Urgent") * False)
    assert str(error) == "faq.xlsx, sheet 售后, row 3: both changed the questions and the answer and more"
    assert worded_in("zh", error) == "faq.xlsx 的工作表“售后”第 3 行：两边都修改了问题、答案 等"


@given(st.text() | st.sampled_from(["{text.__class__}", "{0}", "{", "%s", "the answer", "a|b"]))
def test_what_a_user_wrote_is_neither_a_template_nor_translated(text):
    with speaking("zh"):
        message = labelled(text, tr("read as: {query}", query=text))
    assert message == f"{text}：理解为：{text}"
    assert worded_in("en", message) == f"{text}: read as: {text}"


def test_a_step_is_not_worded_unless_it_is_asked_for():
    class Dear:
        def __str__(self):
            raise AssertionError

    (trace := Trace("router", False)).step("analyse", Lazy("read as: {query}", query=Dear()))
    assert not trace.steps
