"""Finds what identifies a person by its form: long numbers, e-mail addresses and street addresses.

The text is folded, so full-width forms are caught too. No pattern reads far and then backs up, so the time is linear.
"""

import re
from collections.abc import Iterator

from botmux.language.detection import HAN_RANGE

# Where it starts and ends in the folded text, and the name of its mask.
Span = tuple[int, int, str]

SPOKEN_DIGIT = "[〇零幺一二两三四五六七八九壹贰叁肆伍陆柒捌玖]"
_SAID_DIGIT = "zero|oh|one|two|three|four|five|six|seven|eight|nine"
_DIGIT = rf"(?:\d|{SPOKEN_DIGIT}|\b(?:(?:double|triple) )?(?:{_SAID_DIGIT})\b)"
# Seven digits or more, written or spoken, with any punctuation between them and the letters that IDs have.
_NUMBER = re.compile(
    rf"(?:\+|(?<![a-z])[a-z]{{1,4}}(?=\d))?\(?(?P<digits>{_DIGIT}(?:[\W_]{{0,3}}{_DIGIT}){{6,}}+)"
    r"(?:(?<=\(\d)\)|\(a\)|[a-z](?![a-z]))?"
    r"|(?<![a-z])[a-z]{1,2} ?\d\d ?\d\d ?\d\d ?(?:\([\da]\)|[a-d]\b)"
)
_YEAR, _DAY = r"(?:19|20)\d\d", r"[0-3]?\d"
_DATE = rf"{_YEAR}[-./][01]?\d[-./]{_DAY}|{_DAY}[-./]{_DAY}[-./]{_YEAR}"
_MOMENT = rf"(?:{_DATE}|[0-2]?\d:[0-5]\d(?::[0-5]\d)?)"
# Long numbers that identify nobody: dates and times, or an amount below a thousand million.
_HARMLESS = re.compile(rf"{_MOMENT}(?:\W{{1,3}}{_MOMENT}){{0,3}}|[1-9]\d{{0,2}}(?:,\d{{3}}){{1,2}}(?:\.\d\d?)?")


def _spelled(sign: str, english: str, chinese: str) -> str:
    return rf"(?:{sign}| {english} | ?[(\[{{<]{english}[)\]}}>] ?| ?(?:{chinese}) ?)"


_AT, _DOT = _spelled(" ?@ ?", "at", "艾特|圈a"), _spelled(r"\.", "dot", "点")
_MAILBOX, _LABEL = "[a-z0-9._%+-]", "[a-z0-9-]{1,63}+"
_EMAIL = re.compile(
    rf"(?:(?<!{_MAILBOX}){_MAILBOX}++(?:{_DOT}{_MAILBOX}++){{0,3}}{_AT}|[{HAN_RANGE}]{{1,4}}@)"
    rf"(?:{_LABEL}{_DOT}){{1,8}}[a-z]{{2,63}}"
)
_STREET = "street|st|road|rd|lane|ln|avenue|ave|boulevard|blvd|crescent|terrace|drive|court|square|gardens"
_HOUSE = r"[\d一二三四五六七八九十]{1,5}(?:号楼|号院|号|弄|栋|幢|单元|楼|室)"
# A house number beside a street or an estate, or a flat's place in its building.
_ADDRESS = re.compile(
    rf"\b\d{{1,5}}[a-z]?,? (?:[a-z'-]{{2,20}} ){{1,3}}(?:{_STREET})\b"
    rf"|(?:[{HAN_RANGE}]{{1,8}}(?:路|街|巷|道|胡同|小区|花园|大厦|公寓|村) ?|{_HOUSE})(?:{_HOUSE}){{1,5}}\d{{0,4}}"
)
# Each of these has a digit or a way of writing "@". Most messages have neither, and are read only once.
_WORTH_READING = re.compile(rf"[\d@]|{SPOKEN_DIGIT}|十|艾特|圈a|\b(?:at|{_SAID_DIGIT})\b")


def identifiers(folded: str) -> Iterator[Span]:
    if not _WORTH_READING.search(folded):
        return
    for found in _EMAIL.finditer(folded):
        yield *found.span(), "email"
    for found in _NUMBER.finditer(folded):
        if not _HARMLESS.fullmatch(found["digits"] or ""):
            yield *found.span(), "number"
    for found in _ADDRESS.finditer(folded):
        yield *found.span(), "private"
