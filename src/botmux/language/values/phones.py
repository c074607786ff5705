"""Finds phone numbers, typed or spoken, and where they end."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from phonenumbers import NumberParseException, PhoneNumber, is_possible_number, is_valid_number, parse

from botmux.language.values.found import Found
from botmux.language.values.spoken_digits import in_digits

_RUN = re.compile(
    r"(?<![0-9a-z+])(?![0-9]{4}-[0-9]{2}-[0-9]{2}(?![0-9]))\+?\(?[0-9](?:[ .\-()]{0,2}[0-9]){5,40}(?![0-9a-z@])"
)
# A last group that begins something else: 24/7, "10 to 4", 9点.
_NEXT_PHRASE = re.compile(r" [0-9]{1,2}(?=[/:点号楼栋个件月]| (?:[ap]m|to|till|o'?clock)\b)")
_EXTENSION = re.compile(r",? ?(?:ext\w*\.?|x|转|分机号?) ?[0-9]")
_COMMON_REGIONS = ("CN", "US", "GB")
# Digits in any number; and in a full national one, which is all that a longer run is cut down to.
_SHORTEST, _LONGEST, _USUAL, _LONGEST_NATIONAL = 7, 15, 10, 11


def _digits(written: str) -> str:
    return re.sub(r"[^0-9+]", "", written.replace("(0)", "") if written[0] == "+" else written)


def _passes(check: Callable[[PhoneNumber], bool], number: str, regions: Sequence[str]) -> bool:
    with suppress(NumberParseException):
        return any(check(parse(number, region)) for region in regions)
    return False


def _numbers(text: str, start: int, end: int, region: str, strict: bool) -> Iterator[Found]:
    """The numbers in one run of digits and separators."""
    whole, regions = _digits(text[start:end]), [region] if region else _COMMON_REGIONS
    valid = _passes(is_valid_number, whole, regions)
    complete = valid or (whole.startswith("+") and _passes(is_possible_number, whole, regions))
    if not complete and (len(whole) > _LONGEST_NATIONAL or text[end - 2] == " "):
        gaps = [at for at in range(end - 1, start, -1) if text[at] == " "]
        gaps = [gap for gap in gaps if _USUAL <= len(_digits(text[start:gap]).lstrip("+")) <= _LONGEST]
        for check in (is_valid_number, is_possible_number):
            for gap in (gap for gap in gaps if _passes(check, _digits(text[start:gap]), regions)):
                yield Found(start, gap, _digits(text[start:gap]), tentative=True)
                yield from (rest for rest in _numbers(text, gap + 1, end, region, strict) if rest.value)
                return
    fits = _SHORTEST <= len(whole.lstrip("+")) <= _LONGEST
    if region or whole.startswith("+"):
        fits = fits and _passes(is_possible_number, whole, regions)
    # A mobile number with a digit missing has the length of a landline's, so only the numbering plan tells.
    yield Found(start, end, whole if fits else "", fits, tentative=strict and not valid)


def find_phones(text: str, region: str, strict: bool) -> list[Found]:
    """As digits, with the + if one was given. `region`, if known, is the country of a number that has none.

    With `strict`, a number that the numbering plans lack is only proposed.
    """
    written, places = in_digits(text)
    finds = []
    for run in _RUN.finditer(written):
        other = _NEXT_PHRASE.search(written, max(run.start(), run.end() - 3), run.end() + 12)
        end = other.start() if other and other.end() == run.end() else run.end()
        for found in _numbers(written, run.start(), end, region, strict):
            tentative = found.tentative or bool(_EXTENSION.match(written, found.end))
            finds.append(
                replace(found, start=places[found.start][0], end=places[found.end - 1][1], tentative=tentative)
            )
    return finds
