"""Ordinals, and replies that pick an item of a list by its position."""

import re
from contextlib import suppress

from botmux.language.values.found import Found, bounded
from botmux.language.values.numbers import number_of
from botmux.language.words import units

_NAMES = """
first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth
sixteenth seventeenth eighteenth nineteenth twentieth
"""
# As far as the days of a month go.
ORDINALS = {name: number for number, name in enumerate(_NAMES.split(), 1)} | {"thirtieth": 30, "thirty first": 31}
ORDINALS |= {f"twenty {name}": number for number, name in enumerate(_NAMES.split()[:9], 21)}
_ORDINAL = bounded(
    "[0-9]{1,4}(?:st|nd|rd|th)|第(?:[0-9]{1,4}|[一二三四五六七八九十]{1,3})"
    f"|(?<!a )(?<!one )(?:{'|'.join(reversed(ORDINALS))})"
)
_PICK = re.compile(
    r"(?:(?:yes|i|mean|meant|want|take|the|option|choice|number|no|对|我|要|想|问|的|是|就|选|择|第) )*"
    r"(?P<which>\S+|最 后(?: 一)?)"
    r"(?: (?:one|option|please|thanks|个|条|项|种|号|问|题|吧|啊|呀|谢))*"
)


def find_ordinals(folded: str) -> list[Found]:
    """Reads "4th", "fourth" and 第四 as 4."""
    finds = []
    for match in _ORDINAL.finditer(folded):
        with suppress(ValueError):
            number = ORDINALS.get(match[0]) or number_of(match[0].strip("第stndrh"))
            finds.append(Found(*match.span(), str(int(number)), sure=False))
    return finds


def picked_position(folded: str, count: int) -> int | None:
    """The index that "2", "the second one" or 最后一个 picks among so many items. None if it picks none."""
    if not (match := _PICK.fullmatch(" ".join(units(folded)))):
        return None
    which = re.sub(r"(?<=\d)(?:st|nd|rd|th)$", "", match["which"])
    with suppress(ValueError):
        number = count if which == "last" or which.startswith("最 后") else ORDINALS.get(which) or number_of(which)
        if number in range(1, count + 1):
            return int(number) - 1
    return None
