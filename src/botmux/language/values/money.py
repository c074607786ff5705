"""Finds amounts of money in folded text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from botmux.language.values.currencies import CURRENCY_AFTER, CURRENCY_BEFORE
from botmux.language.values.found import Found, longest
from botmux.language.values.numbers import MEASURES, find_counts, number_of
from botmux.language.values.numerals import plain

_SHARED_SIGNS = {("$", "HKD"), ("¥", "JPY"), ("元", "HKD"), ("块", "HKD")}
_FEN = "[0-9一二两三四五六七八九]"
# A digit before one of these begins another phrase: 100元一年 is not 100.1.
_NOT_CHANGE = rf"[0-9a-z%十百千{MEASURES}天号点年月周日晚季期岁课斤克吨米公平小度升片粒共般起下样直些]|\.[0-9]"
_SMALL_CHANGE = re.compile(
    rf"(?=零?{_FEN})(?:(?P<tenths>{_FEN})[毛角]?|零)?(?:(?P<hundredths>{_FEN})分?)?(?:钱|(?<=[毛角分])|(?!{_NOT_CHANGE}))"
)
_CENTS = re.compile(r" ?(?:(?:cents?|pence|p)(?![a-z])|分钱)")
_HALF = re.compile(r"半(?![个年天月小斤])")
# No price has three decimals, so 1.250 is probably 1250.
_THREE_DECIMALS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


def small_change(text: str, at: int) -> tuple[Decimal, int]:
    """The fraction that follows a Chinese currency unit at this index, as in 三块五 or 3元5角2分, and where it ends."""
    if text[at - 1] in "块元" and _HALF.match(text, at):
        return Decimal("0.5"), at + 1
    if text[at - 1].isascii() or not (match := _SMALL_CHANGE.match(text, at)):
        return Decimal(0), at
    return number_of(match["tenths"] or "0") / 10 + number_of(match["hundredths"] or "0") / 100, match.end()


def _with_change(text: str, found: Found, later: Sequence[Found]) -> Found:
    """The amount with the change that follows it: 三块五, "ten dollars and five cents"."""
    amount, (change, end) = Decimal(found.value), small_change(text, found.end)
    if end > found.end:
        return replace(found, end=end, value=plain(amount + change))
    for cents in later[:1]:
        gap, unit = text[found.end : cents.start], _CENTS.match(text, cents.end)
        if cents.value and Decimal(cents.value) < 100 and gap in (" ", " and ") and (unit or cents.end == len(text)):
            return replace(
                found, end=unit.end() if unit else cents.end, value=plain(amount + Decimal(cents.value) / 100)
            )
    return found


def find_money(text: str, currency: str = "") -> list[Found]:
    """An amount in another currency than the one that is wanted has no value."""
    finds, numbers = [], find_counts(text)
    for index, found in enumerate(numbers):
        before = CURRENCY_BEFORE.search(text, max(0, found.start - 8), found.start)
        after = CURRENCY_AFTER.match(text, found.end)
        if _THREE_DECIMALS.fullmatch(text, found.start, found.end):
            found = replace(found, value=text[found.start : found.end].replace(".", ""), tentative=True)
        found = replace(found, tentative=True) if len(found.value.partition(".")[2]) > 2 else found
        if sign := after or before:
            start, end = before.start() if before else found.start, after.end() if after else found.end
            found = replace(found, start=start, end=end, sure=True)
            if after and found.value:
                found = _with_change(text, found, numbers[index + 1 : index + 2])
            foreign = currency and sign.lastgroup != currency and (sign[0].strip(), currency) not in _SHARED_SIGNS
            finds.append(replace(found, value="", problem="wrong_currency") if foreign else found)
        elif found.value and text.startswith(("毛", "角"), found.end):
            change = _SMALL_CHANGE.match(text, found.end - 1) if found.end - found.start == 1 else None
            fen, end = (number_of(change["hundredths"] or "0"), change.end()) if change else (0, found.end + 1)
            finds.append(Found(found.start, end, plain(Decimal(found.value) / 10 + Decimal(fen) / 100)))
        elif found.value and (cents := _CENTS.match(text, found.end)):
            finds.append(Found(found.start, cents.end(), plain(Decimal(found.value) / 100)))
        else:
            finds.append(found)
    return longest(finds)
