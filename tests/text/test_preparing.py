from decimal import Decimal

import cn2an
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botmux.language.analysis import Analyzer
from botmux.language.detection import detect_language, languages_of
from botmux.language.folding import Folded, fold
from botmux.language.keys import exact_key
from botmux.language.phrases import PhraseFinder
from botmux.language.rewriting import Rewriter
from botmux.language.values.numerals import find_numbers

MESSY = st.text(st.sampled_from("aZß ㎏５Ｋ連体é\u0301\u3000\t\n\u200b🥲,。İﬁ") | st.characters(), max_size=30)


@pytest.mark.parametrize(
    "typed",
    ["我的 Nova Buds  连不上wifi", "我的 NOVA buds 連不上ＷＩＦＩ ", "\u200b我的\u3000Ｎｏｖａ Buds\n连不上WiFi"],
)
def test_width_case_spacing_and_traditional_characters_fold_away(typed):
    assert fold(typed) == "我的 nova buds 连不上wifi"


def test_a_folded_span_leads_back_to_what_was_typed():
    folded = Folded.of("  ５㎏那箱，單號ＫＤ２０４８")
    start = folded.text.index("kd2048")
    assert folded.as_typed(start, start + 6) == "ＫＤ２０４８"
    assert folded.as_typed(0, 3) == "５㎏"


@given(MESSY)
def test_every_folded_character_comes_from_the_character_that_its_offset_names(text):
    folded = Folded.of(text)
    assert folded.text == fold(text)
    for index, char in enumerate(folded.text):
        assert char == " " or char in fold(folded.as_typed(index, index + 1))


@given(MESSY)
def test_any_text_can_be_analysed(text):
    analysis = Analyzer(["zh"], Rewriter({"a": ["z"]})).analyse(text)
    assert analysis.language in ("zh", "en")
    assert all(word in analysis.query for word in analysis.words)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("三千零十五元", [3015]),
        ("两万五", [25000]),
        ("3.5万", [35000]),
        ("五千克", [5]),
        ("两三天", []),
        ("1,200.50 and twenty-one", [1200.5, 21]),
        ("a hundred and five lamps", [105]),
        ("someone phoned", []),
    ],
)
def test_numbers_are_found_in_digits_and_in_words(text, values):
    assert [number.value for number in find_numbers(text)] == values


@given(st.integers(1, 99_999_999))
def test_a_chinese_numeral_reads_back_as_its_number(number):
    assert [found.value for found in find_numbers(f"共{cn2an.an2cn(number)}元")] == [Decimal(number)]


@pytest.mark.parametrize(
    ("typed", "searched"),
    [
        ("嗯那个社会保险余额怎么查", "社保余额怎么查"),
        ("请问，三天能到三亚吗", "3天能到三亚吗"),
        ("Hi there, um, who pays for postage?", "who pays for delivery?"),
        ("is express delivery free", "is express delivery free"),
        ("can I return two lamps", "can i return 2 lamps"),
        ("Good morning! Do you take Visa?", "do you take visa?"),
        ("您好我想查余额", "我想查余额"),
        ("你好厉害", "你好厉害"),
        ("你好", "你好"),
        ("hi there!", "hi there!"),
        ("我要那个红色的", "我要那个红色的"),
    ],
)
def test_synonyms_numerals_and_fillers_are_rewritten(typed, searched):
    assert Rewriter({"社保": ["社会保险"], "delivery": ["postage"]}).prepare(typed) == searched


def test_a_phrase_is_not_found_inside_a_word_and_the_longest_wins():
    finder = PhraseFinder(["art", "nova buds", "nova buds pro", "台灯"])
    assert finder.longest("start nova buds pro和台灯") == [(2, 6, 19), (3, 20, 22)]


def test_questions_are_the_same_whatever_their_punctuation_but_not_their_symbols():
    assert exact_key("what is the e-mail?") == exact_key("what is the email")
    assert len({exact_key(text) for text in ("c++", "c#", "1.5 kg", "15 kg", "1 5 kg")}) == 5


def test_the_language_is_the_message_s_own_and_a_code_keeps_the_session_s():
    analyzer = Analyzer(["en", "zh"], Rewriter({}))
    assert detect_language("Nova Buds Pro 多少钱") == "zh"
    assert detect_language("how much is the 台灯 today") == "en"
    assert [analyzer.analyse(text, "zh").language for text in ("KD2048", "ok", "where is my order")] == [
        "zh",
        "zh",
        "en",
    ]
    assert languages_of(["你好吗"] * 99 + ["hello there"]) == ("zh",)
