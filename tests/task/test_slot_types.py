from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

import cn2an
import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from botmux.language.folding import Folded
from botmux.language.values.found import Calendar
from botmux.services.task.slots.slot import ORDERED, Problem, Slot
from botmux.services.task.spec import SlotSpec

WEDNESDAY = Calendar(datetime(2027, 3, 10, 9, 0, tzinfo=ZoneInfo("Asia/Shanghai")))


def slot(kind, **spec):
    return Slot("slot", SlotSpec(type=kind, **spec))


def values(kind, text, calendar=WEDNESDAY, **spec):
    return [found.value for found in slot(kind, **spec).find(Folded.of(text), calendar)]


def table(rows):
    """Each line is a message and, after =>, the values that it holds."""
    pairs = (row.strip().split(" =>") for row in rows.strip().splitlines())
    return pytest.mark.parametrize(("text", "wanted"), [(text, wanted.split()) for text, wanted in pairs])


@table("""
    两万五 => 25000
    三千零十五 => 3015
    来两个 => 2
    １２件 => 12
    三点五公斤 => 3.5
    twenty-three please => 23
    a dozen => 12
    2 dozen => 24
    1,250 => 1250
    minus 3 => -3
    two point five => 2.5
    two and a half thousand => 2500
    half a million => 500000
    4th floor => 4
    叁佰贰拾 => 320
    大陆 =>
    帮我查一下三亚 =>
    that one =>
    kd2048 =>
""")
def test_numbers(text, wanted):
    assert values("number", text) == wanted


@table("""
    三千零十五元 => 3015
    两万五 => 25000
    三块五 => 3.5
    3元5角2分 => 3.52
    十块零五分 => 10.05
    五毛 => 0.5
    1.5万 => 15000
    ￥88 => 88
    $1,200.50 => 1200.5
    usd20 => 20
    ten dollars and five cents => 10.05
    2k => 2000
    €.50 => 0.5
    八毛五 => 0.85
    十五块半 => 15.5
""")
def test_money(text, wanted):
    assert values("money", text) == wanted


def test_an_amount_is_read_back_however_a_country_marks_it():
    random = Random(0)
    for locale in ("en_US", "de_DE", "fr_FR", "de_CH", "en_IN"):
        for _ in range(40):
            amount = Decimal(random.randrange(1, 10 ** random.randint(2, 9))) / 100
            text = f"{format_currency(amount, 'EUR', locale=locale, format='#,##0.00')} €"
            assert list(map(Decimal, values("money", text))) == [amount], text


@pytest.mark.parametrize("text", ["两三个", "三百多块", "一千来块", "十几元", "几百", "a few hundred", "hundreds"])
def test_a_vague_amount_has_no_value(text):
    assert values("money", text) == [""]


def test_money_in_another_currency_is_not_taken():
    assert values("money", "20 euros", currency="USD") == [""]
    assert values("money", "$20", currency="USD") == ["20"]


@table("""
    the day after tomorrow => 2027-03-12
    大后天 => 2027-03-13
    订下周三下午三点半的 => 2027-03-17
    下下周一 => 2027-03-22
    周五十点 => 2027-03-12
    周一 => 2027-03-15
    这周日 => 2027-03-14
    上周五 => 2027-03-05
    三月二十一号 => 2027-03-21
    1月5日 => 2028-01-05
    二〇二七年十月一日 => 2027-10-01
    下个月5号 => 2027-04-05
    月底 => 2027-03-31
    三天后 => 2027-03-13
    friday => 2027-03-12
    next Friday => 2027-03-19
    last monday => 2027-03-08
    Tuesday next week => 2027-03-16
    Friday 26 March => 2027-03-26
    April 3rd, 2028 => 2028-04-03
    the twenty-first of May => 2027-05-21
    on the 5th => 2027-04-05
    in two weeks => 2027-03-24
    2027-12-01 => 2027-12-01
    25/12 => 2027-12-25
    0315 => 2027-03-15
    July 9th twenty thirty-one => 2031-07-09
    the day before 6 May => 2027-05-05
    a week on Friday => 2027-03-19
    I may come =>
    人民路5号 =>
    3号楼 =>
""")
def test_dates(text, wanted):
    assert values("date", text) == wanted


@pytest.mark.parametrize("text", ["February 30", "13月1日", "Monday 26 March", "3/4"])
def test_a_date_that_is_impossible_or_ambiguous_has_no_value(text):
    assert values("date", text) == [""]


def test_a_shifted_date_is_shifted():
    random = Random(0)
    for _ in range(50):
        day, days = date(2028, 1, 1) + timedelta(random.randrange(2000)), random.randint(2, 40)
        en, zh = (slot("date").show(day.isoformat(), language).split("（")[0] for language in ("en", "zh"))
        later = f"{days} days after {en}", f"{zh}再往后推{days}天", f"{zh}的后{cn2an.an2cn(days)}天"
        for sign, texts in ((1, later), (-1, (f"{days} days before {en}", f"{zh}提前{days}天"))):
            for text in texts:
                assert values("date", text) == [(day + timedelta(sign * days)).isoformat()], text


def test_todays_weekday_may_also_be_next_weeks():
    assert [f.otherwise for f in slot("date").find(Folded.of("wednesday"), WEDNESDAY)] == ["2027-03-17"]


def test_the_operator_settles_the_order_of_day_and_month():
    assert values("date", "5/4", Calendar(WEDNESDAY.now, day_first=True)) == ["2027-04-05"]
    assert values("date", "5/4", Calendar(WEDNESDAY.now, day_first=False)) == ["2027-05-04"]


def test_a_slot_for_past_dates_reads_them_backwards():
    assert values("date", "friday", max="today") == ["2027-03-05"]
    assert values("date", "12月1日", max="今天") == ["2026-12-01"]


@table("""
    下周三下午三点半 => 15:30
    两个半小时后 => 11:30
    周五十点 => 10:00
    晚上八点一刻 => 20:15
    中午一点 => 13:00
    凌晨两点零五分 => 02:05
    差十分五点 => 16:50
    明晚7点 => 19:00
    １４：２０ => 14:20
    12 am => 00:00
    3.30 p.m. => 15:30
    quarter to ten => 09:45
    tomorrow evening at 8 => 20:00
    seven thirty pm => 19:30
    noon => 12:00
    in an hour and a half => 10:30
    in half an hour => 09:30
    0930 => 09:30
    差十分下午四点 => 15:50
    half past midnight => 00:30
    20 minutes before 5 pm => 16:40
    快一点 =>
""")
def test_times(text, wanted):
    assert values("time", text) == wanted


def test_hours_elapse_across_a_change_of_the_clocks():
    night = Calendar(datetime(2027, 3, 28, 0, 30, tzinfo=ZoneInfo("Europe/London")))
    assert values("time", "in two hours", night) == ["03:30"]


@table("""
    两个半小时 => PT2H30M
    一小时二十分钟 => PT1H20M
    半个月 => P15D
    一年半 => P18M
    三天 => P3D
    90 minutes => PT1H30M
    two and a half hours => PT2H30M
    1h30m => PT1H30M
    a week => P7D
    两小时零五分钟 => PT2H5M
    an hour and a quarter => PT1H15M
    三月五日 =>
""")
def test_durations(text, wanted):
    assert values("duration", text) == wanted


def test_a_bare_number_is_a_duration_in_the_slots_own_unit():
    assert values("duration", "3", units="days") == ["P3D"]


@table("""
    ５㎏那箱，单号ＫＤ２０４８ => KD2048
    it's kd2048, thanks => KD2048
    KD 2048 => KD2048
    k d 二零四八 => KD2048
    k d two oh four eight => KD2048
    2048 => KD2048
    KD20481 =>
    XKD2048 =>
""")
def test_patterns(text, wanted):
    assert values("pattern", text, pattern=r"^KD\d{4}$") == wanted


def test_a_pattern_that_backtracks_without_end_is_cut_off():
    assert values("pattern", "1" * 60, pattern=r"(\d|\d\d)+\d+x\d") == []


@table("""
    电话138 0000 0000 => 13800000000
    幺三八零零零零零零零一 => 13800000001
    +44 (0)7700 900123 => +447700900123
    (555) 010-4477 => 5550104477
    202 555 0143 10 to 4 only => 2025550143
    13900001234 9点以后打 => 13900001234
    13900001234 13800001111 => 13900001234 13800001111
    oh seven seven double oh nine double oh one two three => 07700900123
    2027-03-15 =>
""")
def test_phone_numbers(text, wanted):
    assert values("phone", text) == wanted


def test_a_region_tells_a_mistyped_phone_number():
    finds = slot("phone", region="CN").find(Folded.of("13900001234, 1390000123, 139000012345678"), WEDNESDAY)
    assert [(found.value, found.tentative) for found in finds] == [
        ("13900001234", False),
        ("1390000123", True),
        ("", True),
    ]


@table("""
    邮箱是Li.Wei@Example.com。 => Li.Wei@example.com
    ａ＠ｅｘａｍｐｌｅ．ｃｏｍ => a@example.com
    jo dot lee at example dot com => jo.lee@example.com
    sam underscore lee at example dot com => sam_lee@example.com
    r&d@example.com => r&d@example.com
    jo@example =>
""")
def test_email_addresses(text, wanted):
    assert values("email", text) == wanted


def test_a_choice_is_found_by_its_longest_name_or_a_synonym():
    spec = {"values": ["Nova Buds", "Nova Buds Pro", {"成都": ["蓉城"]}]}
    assert values("choice", "the NOVA buds pro", **spec) == ["Nova Buds Pro"]
    assert values("choice", "寄到蓉城", **spec) == ["成都"]


@pytest.mark.parametrize(
    ("answer", "wanted"),
    [("second one", "Birch Lamp"), ("第一个", "Aurora Lamp"), ("aurora", "Aurora Lamp"), ("brich lamp", "Birch Lamp")]
    + [(answer, "") for answer in ("lamp", "model x200", "7")],
)
def test_a_bare_answer_may_name_a_choice_loosely(answer, wanted):
    assert slot("choice", values=["Aurora Lamp", "Birch Lamp", "Model X100"]).choices.guess(answer) == wanted


@pytest.mark.parametrize(
    ("kind", "spec", "value", "problem"),
    [
        ("number", {"max": "10"}, "10", None),
        ("number", {"max": "10"}, "40", Problem("too_high", "10")),
        ("number", {"integer": True}, "2.5", Problem("not_whole")),
        ("money", {}, "-5", Problem("too_low", "0")),
        ("date", {"min": "tomorrow"}, "2027-03-10", Problem("too_early", "2027-03-11")),
        ("date", {"min": "arrival"}, "2027-04-01", Problem("too_early", "2027-05-01")),
        ("time", {"min": "1:00"}, "02:00", None),
        ("duration", {"max": "2 hours"}, "PT2H30M", Problem("too_high", "PT2H")),
        ("text", {"max": "3"}, "four", Problem("too_long", "3")),
    ],
)
def test_limits(kind, spec, value, problem):
    assert slot(kind, **spec).check(value, {"arrival": "2027-05-01"}, WEDNESDAY) == problem


@given(st.integers(1, 99_999_999))
def test_any_amount_in_chinese_numerals_is_read_back(amount):
    assert values("money", f"一共{cn2an.an2cn(amount)}元") == [str(amount)]


@given(st.dates(date(1950, 1, 1), date(2090, 1, 1)), st.sampled_from(["zh", "en"]))
def test_a_date_as_it_is_shown_is_read_back(day, language):
    assert set(values("date", slot("date").show(day.isoformat(), language))) == {day.isoformat()}


@given(st.integers(0, 3000), st.sampled_from(list(enumerate("一二三四五六日"))))
def test_a_day_of_next_week_is_in_next_week(offset, weekday):
    now = WEDNESDAY.now + timedelta(offset)
    found = date.fromisoformat(values("date", f"下周{weekday[1]}", Calendar(now))[0])
    assert found.isocalendar()[:2] == (now + timedelta(7)).isocalendar()[:2]
    assert found.weekday() == weekday[0]


PIECES = [
    *"0123456789零一两十百万亿半点分月日号年周块毛后天个:/.-$ ",
    "9999",
    "小时",
    "in ",
    " years",
    "pm",
    "may ",
    "th",
    "٣",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_whatever_is_found_can_be_checked_and_shown(text):
    message = Folded.of(text)
    for typed in map(slot, (*ORDERED, "phone", "email")):
        for found in typed.find(message, WEDNESDAY):
            assert 0 <= found.start < found.end <= len(message.text)
            if found.value:
                assert typed.check(found.value, {}, WEDNESDAY) != Problem("invalid")
                assert typed.show(found.value, "en")
