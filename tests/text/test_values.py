"""Seeded properties of the language code that several bots share."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from random import Random

import pytest

from botmux.language.lexicon.negation import NEGATION, NEGATOR
from botmux.language.lexicon.pronouns import PRONOUN, THING_PRONOUN
from botmux.language.lexicon.yes_no import yes_or_no
from botmux.language.stemming import singular, stem
from botmux.language.values.dates import find_dates, show_date
from botmux.language.values.found import Calendar
from botmux.language.values.money import find_money
from botmux.language.values.ordinals import ORDINALS, picked_position
from botmux.language.values.quantities import find_quantities, measure
from botmux.language.values.written_dates import find_partial_dates, iso_moment

DIGITS = "零一二三四五六七八九"


def test_tasks_and_the_graph_read_the_same_amount_of_money():
    random = Random(0)
    for _ in range(100):
        yuan, jiao, fen = (random.randint(1, 9) for _ in range(3))
        spellings = {
            f"{DIGITS[yuan]}块{DIGITS[jiao]}": f"{yuan}.{jiao}",
            f"{yuan}块{jiao}毛钱": f"{yuan}.{jiao}",
            f"{yuan}元{jiao}角{fen}分": f"{yuan}.{jiao}{fen}",
            f"{DIGITS[yuan]}块零{DIGITS[fen]}分": f"{yuan}.0{fen}",
            f"¥{yuan}.{jiao}": f"{yuan}.{jiao}",
        }
        for text, amount in spellings.items():
            assert [Decimal(found.value) for found in find_money(text, "CNY")] == [Decimal(amount)], text
            assert (measure(text).dimension, measure(text).value) == ("yuan", float(amount)), text


@pytest.mark.parametrize("per", ["一年", "一个", "一小时", "一斤", "2kg", "1.5升"])
def test_what_a_price_is_for_is_not_small_change(per):
    assert find_money(f"30元{per}")[0].value == "30"
    assert find_quantities(f"30元{per}")[0].value == 30


def test_every_reader_of_dates_agrees():
    random, calendar = Random(0), Calendar(datetime(2027, 1, 4, tzinfo=UTC))
    for _ in range(100):
        day = date(1990, 1, 1) + timedelta(random.randrange(20_000))
        for text in (day.isoformat(), f"{day.year}/{day.month}/{day.day}", f"{day.year}年{day.month}月{day.day}日"):
            assert iso_moment(text) == find_dates(text, calendar)[0].value == day.isoformat()
            assert find_partial_dates(text) == [((0, len(text)), [day.year, day.month, day.day])]
        assert find_dates(show_date(day.isoformat(), "en").lower(), calendar)[0].value == day.isoformat()


def test_a_position_is_picked_only_if_the_list_has_it():
    names = {number: name for name, number in ORDINALS.items()}
    for count in range(1, 10):
        assert picked_position("最后一个", count) == picked_position("the last one", count) == count - 1
        for number in range(1, 10):
            for text in (f"{number}", f"the {names[number]} one", f"第{DIGITS[number]}个", f"option {number}, please"):
                assert picked_position(text, count) == (number - 1 if number <= count else None), text
    assert [picked_position(text, 3) for text in ("0", "1.5", "2 lamps", "", "9" * 5000)] == [None] * 5


def test_courtesies_do_not_change_a_yes_or_a_no():
    random = Random(0)
    for verdict, words in {"yes": ["yes", "that's right", "好的", "没错"], "no": ["no", "not yet", "不用了"]}.items():
        for _ in range(50):
            text = "".join(map(random.choice, (["", "um, ", "嗯 "], words, ["!", ", thanks", "，谢谢"])))
            assert yes_or_no(text) == verdict, text
            assert yes_or_no(f"{text} but where is my parcel") == ""


def test_words_that_only_contain_a_negator_or_a_pronoun_are_neither():
    assert all(NEGATOR.search(text) and not NEGATION.search(text) for text in ("能不能退", "有什么区别"))
    assert not PRONOUN.search("其他 items") and not THING_PRONOUN.search("the item")


def test_a_stem_joins_all_forms_and_a_name_only_its_plural_and_possessive():
    assert stem("bought") == stem("buying")
    assert singular("batteries") == singular("battery's") and singular("director") != singular("directed")
