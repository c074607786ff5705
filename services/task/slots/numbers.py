"""Finds quantities and amounts of money in folded text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from botmux.language.detection import HAN
from botmux.language.numerals import find_numbers, plain
from botmux.services.task.slots.found import Found, bounded, longest

MEASURES = "个件台盏只份张位人名箱盒包瓶套本条双副间杯袋支把部辆次"
_AFTER_NUMERAL = MEASURES + "元块毛角分天年月周岁斤克米楼层号星吧啊呀呢就了的好行可公千美欧英日港小"
_MAX_DIGITS = 18
_DECIMALS = re.compile(r"点[零一二三四五六七八九]+| point(?: (?:zero|one|two|three|four|five|six|seven|eight|nine))+\b")
_SCALE = re.compile(r" ?(k|w|thousand|million|dozen)(?![a-z])|(万)")
_SCALES = {"k": 1000, "thousand": 1000, "w": 10_000, "万": 10_000, "million": 10**6, "dozen": 12}
_MINUS = re.compile(r"(?:(?<![a-z0-9])-[$£€¥]?|负|minus |negative )$")
_PRONOUN = re.compile(
    r"(?:\b(?:this|that|the|which|another|other|new|no|first|second|last|wrong) |[这那哪第上下另周期拜])$"
)
_IDIOM = bounded(r"half a dozen|a dozen|a couple(?: of)?|a pair(?: of)?|a single|俩|仨")
_IDIOMS = {"half": "6", "dozen": "12", "couple": "2", "pair": "2", "single": "1", "俩": "2", "仨": "3"}
_CURRENCIES = {
    "HKD": r"hk\$|hkd|港币|港元",
    "USD": r"us\$|\$|usd|dollars?|bucks?|美元|美金",
    "EUR": r"€|eur|euros?|欧元",
    "GBP": r"£|gbp|pounds?|quid|英镑",
    "JPY": r"jpy|yen|日元",
    "CNY": r"¥|cny|rmb|yuan|人民币|块钱|[元块圆]",
}
_CURRENCY = "|".join(f"(?P<{code}>{signs})" for code, signs in _CURRENCIES.items())
_CURRENCY_BEFORE = re.compile(rf"(?<![a-z])(?:{_CURRENCY}) ?$")
_CURRENCY_AFTER = re.compile(rf" ?(?:{_CURRENCY})(?![a-z])")
_SHARED_SIGNS = {("$", "HKD"), ("¥", "JPY"), ("元", "HKD"), ("块", "HKD")}
_FEN = "[0-9一二两三四五六七八九]"
_SMALL_CHANGE = re.compile(
    rf"(?=零?{_FEN})(?:(?P<tenths>{_FEN})[毛角]?|零)?(?:(?P<hundredths>{_FEN})分?)?(?![0-9十百千{MEASURES}天号点])钱?"
)
_CENTS = re.compile(r" ?(?:(?P<hundredths>cents?|pence|p)(?![a-z])|(?P<tenths>[毛角])钱?|分钱)")


def number_of(words: str) -> Decimal:
    """The number that a short stretch of text is. Raises ValueError if it is not one."""
    words = words.removeprefix("oh ").removeprefix("零") or "0"
    found = find_numbers(words)
    if len(found) != 1 or found[0].end - found[0].start != len(words):
        raise ValueError(words)
    return found[0].value


def find_quantities(text: str, units: Sequence[str] = ()) -> list[Found]:
    """Numbers that count something: not the 一 of 一下, the "one" of "that one", or the 2048 of kd2048."""
    finds = [Found(*m.span(), next(v for k, v in _IDIOMS.items() if k in m[0]), False) for m in _IDIOM.finditer(text)]
    for number in find_numbers(text):
        start, end, value = number.start, number.end, number.value
        if end - start > 2 * _MAX_DIGITS and not number.spelled:
            continue
        if number.spelled and (decimals := _DECIMALS.match(text, end)):
            digits = decimals[0].split()[1:] or list(decimals[0][1:])
            value, end = value + Decimal("0." + "".join(str(number_of(d)) for d in digits)), decimals.end()
        if scale := _SCALE.match(text, end):
            value, end = value * _SCALES[scale[1] or scale[2]], scale.end()
        before, after = text[max(0, start - 10) : start], text[end : end + 1]
        unit = next((unit for unit in units if text[end : end + 40].lstrip().startswith(unit)), "")
        if not unit and (text[start:end] == "one" or not text[start].isascii()):
            in_a_word = end - start == 1 and HAN.match(after) and after not in _AFTER_NUMERAL
            if in_a_word or _PRONOUN.search(before):
                continue
        if re.search(r"[a-wz]$", before) and text[start].isascii() and not _CURRENCY_BEFORE.search(before):
            continue
        if minus := _MINUS.search(before):
            start, value = start - len(minus[0]), -value
        if unit:
            end = text.index(unit, end) + len(unit)
        finds.append(Found(start, end, plain(value) if abs(value) < 10**_MAX_DIGITS else "", bool(unit)))
    return longest(finds)


def _with_change(text: str, found: Found, later: Sequence[Found]) -> Found:
    """三块五, 3元5角2分, "ten dollars and five cents"."""
    amount = Decimal(found.value)
    if not text[found.end - 1].isascii() and (match := _SMALL_CHANGE.match(text, found.end)):
        change = number_of(match["tenths"] or "0") / 10 + number_of(match["hundredths"] or "0") / 100
        return replace(found, end=match.end(), value=plain(amount + change))
    for cents in later[:1]:
        gap, unit = text[found.end : cents.start], _CENTS.match(text, cents.end)
        if cents.value and Decimal(cents.value) < 100 and gap in (" ", " and ") and (unit or cents.end == len(text)):
            return replace(
                found, end=unit.end() if unit else cents.end, value=plain(amount + Decimal(cents.value) / 100)
            )
    return found


def find_money(text: str, currency: str = "") -> list[Found]:
    """An amount in another currency than the one that is wanted has no value."""
    finds, numbers = [], find_quantities(text)
    for index, found in enumerate(numbers):
        before = _CURRENCY_BEFORE.search(text, max(0, found.start - 8), found.start)
        after = _CURRENCY_AFTER.match(text, found.end)
        if not found.value:
            finds.append(found)
        elif sign := after or before:
            found = Found(before.start() if before else found.start, after.end() if after else found.end, found.value)
            if after:
                found = _with_change(text, found, numbers[index + 1 : index + 2])
            foreign = currency and sign.lastgroup != currency and (sign[0].strip(), currency) not in _SHARED_SIGNS
            finds.append(replace(found, value="", problem="wrong_currency") if foreign else found)
        elif cents := _CENTS.match(text, found.end):
            finds.append(
                Found(found.start, cents.end(), plain(Decimal(found.value) / (10 if cents["tenths"] else 100)))
            )
        else:
            finds.append(found)
    return longest(finds)
