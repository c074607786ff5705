"""Writes out digits that were spoken one by one."""

import re

_DIGITS = dict(zip("零一二三四五六七八九〇幺", "012345678901", strict=True)) | {"oh": "0"}
_DIGITS |= {name: str(digit) for digit, name in enumerate("zero one two three four five six seven eight nine".split())}  # noqa: SIM905
_TIMES = {None: 1, "double": 2, "triple": 3}
_SPOKEN = re.compile(
    rf"\b(?:(?P<times>double|triple) )?(?P<digit>{'|'.join(filter(str.isascii, _DIGITS))}|(?<=le )[0-9])\b|."
)


def in_digits(text: str, skipped: str = "") -> tuple[str, list[tuple[int, int]]]:
    """The text with spoken digits written out, and where each of its characters stood."""
    said = (match for match in _SPOKEN.finditer(text) if match[0] not in skipped)
    kept = [(match["digit"] or match[0], match.span()) for match in said for _ in range(_TIMES[match["times"]])]
    return "".join(_DIGITS.get(word, word) for word, _ in kept), [span for _, span in kept]
