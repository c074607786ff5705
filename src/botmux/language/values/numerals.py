"""Finds numbers in folded text, whether in digits, Chinese numerals or English words."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from text_to_num import text2num

_DIGIT = "零〇一二两三四五六七八九"
_UNIT = "十百千万亿"
_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen"
    "|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
)
_LARGE = "hundred|thousand|million|billion"
_ARABIC = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?"
_NUMBER = re.compile(
    rf"(?P<chinese>(?:{_ARABIC}[百千万亿](?![克瓦米卡帕])|[{_DIGIT}十])"
    rf"(?:[{_DIGIT}十百万亿]|千(?![克瓦米卡帕])|(?<=[百千万])[0-9](?![0-9]))*)"
    rf"|(?P<arabic>{_ARABIC})"
    rf"|\b(?P<english>(?:{_SMALL}|(?:a )?(?:{_LARGE}))"
    rf"(?:[ -](?:{_SMALL}|{_LARGE})|(?<=[dn]) and (?:{_SMALL}))*)\b"
)
_LONGEST = 24


@dataclass(frozen=True, slots=True)
class Number:
    start: int
    end: int
    value: Decimal
    spelled: bool


@lru_cache(maxsize=2048)
def _value(kind: str | None, spelled: str) -> Decimal:
    text = spelled.replace(",", "")
    if kind == "arabic":
        return Decimal(text)
    if len(text.split()) > _LONGEST or (kind == "chinese" and len(text) > _LONGEST):
        raise ValueError(text)
    if kind == "english":
        return Decimal(text2num(text.removeprefix("a "), "en"))
    if len(text) == 2 and text[0] != "零" and not set(text) & set(_UNIT):
        raise ValueError(text)  # 两三 is "two or three", not 23.
    import cn2an  # A third of a second, which an English bot never pays.

    return Decimal(str(cn2an.cn2an(text.replace("〇", "零"), "smart")))


def find_numbers(folded: str) -> list[Number]:
    """Every number, the 一 of 一下 included: whether it counts something is for the caller to judge."""
    found = []
    for match in _NUMBER.finditer(folded):
        try:
            found.append(Number(*match.span(), _value(match.lastgroup, match[0]), match.lastgroup != "arabic"))
        except (ValueError, KeyError):
            continue
    return found


def plain(value: Decimal) -> str:
    """The number in digits, with no exponent and no trailing zeros."""
    digits = f"{value:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
