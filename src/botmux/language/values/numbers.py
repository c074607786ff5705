"""Finds counts in folded text: numerals with their sign, scale and decimals, and idioms such as "a dozen"."""

import re
from collections.abc import Sequence
from decimal import Decimal

from botmux.language.detection import HAN
from botmux.language.values.currencies import CURRENCY_AFTER, CURRENCY_BEFORE
from botmux.language.values.decimals import read_decimal
from botmux.language.values.found import Found, bounded, longest
from botmux.language.values.numerals import Number, find_numbers, plain

MEASURES = "个件台盏只份张位人名箱盒包瓶套本条双副间杯袋支把部辆次"
_AFTER_NUMERAL = MEASURES + "元块毛角分天年月周岁斤克米楼层号星吧啊呀呢就了的好行可公千美欧英日港小"
_MAX_DIGITS = 18
_DECIMALS = re.compile(r"点[零一二三四五六七八九]+| point(?: (?:zero|one|two|three|four|five|six|seven|eight|nine))+\b")
_AND_A_HALF = re.compile(r" and a half| 1/2|个半(?![月小钟])")
_SCALE = re.compile(r" ?(k|w|hundred|grand|thousand|million|dozen)(?![a-z])|(万)")
_SCALES = {
    "hundred": 100,
    "grand": 1000,
    "k": 1000,
    "thousand": 1000,
    "w": 10_000,
    "万": 10_000,
    "million": 10**6,
    "dozen": 12,
}
_MINUS = re.compile(r"(?:(?<![a-z0-9])-[$£€¥]?|负|minus |negative )$")
_PRONOUN = re.compile(
    r"(?:\b(?:this|that|the|which|another|other|new|no|first|second|last|wrong) |[这那哪第上下另周期拜])$"
)
_IDIOM = bounded(r"half a dozen|a dozen|a couple(?: of)?|a pair(?: of)?|a single|俩|仨")
_IDIOMS = {"half": "6", "dozen": "12", "couple": "2", "pair": "2", "single": "1", "俩": "2", "仨": "3"}
_MARKED = re.compile(r"(?<![0-9])(?:[0-9]+(?:[.,'][0-9]+)+|(?<![\w.])\.[0-9]+)")
_SPACED = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?: [0-9]{3})+(?:[.,][0-9]{1,2})?(?![0-9])")
# The numerals of cheques and invoices. Alone, some are parts of words: 大陆, 收拾.
_FORMAL = re.compile(
    "[壹贰叁肆伍陆柒捌玖拾][零壹贰叁肆伍陆柒捌玖拾佰仟万]*(?:(?<=[拾佰仟万]{2})|(?=[元圆角分块个件]))|[零壹贰叁肆伍陆柒捌玖拾佰仟万]{2,}"
)
_EVERYDAY = str.maketrans("壹贰叁肆伍陆柒捌玖拾佰仟", "一二三四五六七八九十百千")
INEXACT = bounded(
    r"(?:a few|few|several|some|a couple(?: of)?) (?:hundred|thousand|million|dozen)|(?:hundred|thousand|dozen)s"
    r"|(?:[0-9]+|[一二两三四五六七八九十]*)[十百千万0](?:[多余几]|来(?=[块元个件万天]))[十百千万]?|好?[几数上][十百千万]+"
    r"|(?<![一二三四五六七八九十零周期拜])(?:一两|两三|二三|三四|三五|四五|五六|六七|七八|八九)(?![一二三四五六七八九零])[十百千万]*"
)


def number_of(words: str) -> Decimal:
    """The number that a short stretch of text is. Raises ValueError if it is not one."""
    words = words.removeprefix("oh ").removeprefix("零") or "0"
    found = find_numbers(words)
    if len(found) != 1 or found[0].end - found[0].start != len(words):
        raise ValueError(words)
    return found[0].value


def _numbers(text: str) -> list[Number]:
    """As `find_numbers`, but digits are read whole whatever their marks, or not at all."""
    numbers = find_numbers(text)
    amounts = (m for m in _SPACED.finditer(text) if CURRENCY_AFTER.match(text, m.end()))
    for match in (*_MARKED.finditer(text), *amounts):
        start, end = match.span()
        # In Chinese a comma between digits is punctuation, or groups thousands.
        if end - start > _MAX_DIGITS or ("," in match[0] and HAN.search(text)):
            continue
        parts = [number for number in numbers if number.start < end and start < number.end]
        if len(parts) != 1 or parts[0].start > start:
            value = read_decimal(match[0])
            numbers = [number for number in numbers if number not in parts]
            numbers += [] if value is None else [Number(start, end, value, False)]
    return numbers


def find_counts(text: str, units: Sequence[str] = ()) -> list[Found]:
    """Numbers that count something: not the 一 of 一下, the "one" of "that one", or the 2048 of kd2048."""
    finds = [Found(*m.span(), next(v for k, v in _IDIOMS.items() if k in m[0]), False) for m in _IDIOM.finditer(text)]
    finds += [Found(*match.span(), "", False, problem="not_exact") for match in INEXACT.finditer(text)]
    text = _FORMAL.sub(lambda match: match[0].translate(_EVERYDAY), text)
    for number in _numbers(text):
        start, end, value = number.start, number.end, number.value
        if end - start > 2 * _MAX_DIGITS and not number.spelled:
            continue
        if number.spelled and (decimals := _DECIMALS.match(text, end)):
            digits = decimals[0].split()[1:] or list(decimals[0][1:])
            value, end = value + Decimal("0." + "".join(str(number_of(d)) for d in digits)), decimals.end()
        if half := _AND_A_HALF.match(text, end):
            value, end = value + Decimal("0.5"), half.end()
        if scale := _SCALE.match(text, end):
            value, end = value * _SCALES[scale[1] or scale[2]], scale.end()
        before, after = text[max(0, start - 10) : start], text[end : end + 1]
        unit = next((unit for unit in units if text[end : end + 40].lstrip().startswith(unit)), "")
        if not unit and (text[start:end] == "one" or not text[start].isascii()):
            in_a_word = end - start == 1 and HAN.match(after) and after not in _AFTER_NUMERAL
            if in_a_word or _PRONOUN.search(before):
                continue
        if re.search(r"[a-wz]$", before) and text[start].isascii() and not CURRENCY_BEFORE.search(before):
            continue
        if before.endswith("half ") and text.startswith("a ", start):
            start, value = start - len("half "), value / 2
        if minus := _MINUS.search(before):
            start, value = start - len(minus[0]), -value
        if unit:
            end = text.index(unit, end) + len(unit)
        finds.append(Found(start, end, plain(value) if abs(value) < 10**_MAX_DIGITS else "", bool(unit)))
    return longest(finds)
