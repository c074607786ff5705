"""Tells a footnote's mark from an exponent, so that $20 with the mark 1 is never read as $201."""

import re

_MARK = re.compile(r"[\[(（]?(?:\d{1,3}(?:[,，–-] ?\d{1,3})*|[a-z]|[*†‡§]+|注 ?\d*)[\])）]?")
_POWER = re.compile(r"(?:(?<![A-Za-z])(?:[kcdm]?m|ft|in|yd|s)|米)\^[23]|(?<![\d.,$€£¥￥])(?:10|2)\^[-−]?\d+")
_CENTS = re.compile(r"[$€£¥￥] ?[\d,]+\.?\^\d\d")
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_CONTEXT = 12


def superscript(before: str, raised: str) -> str:
    """What to write for raised text that follows `before`."""
    mark = raised.strip()
    both = f"{before[-_CONTEXT:]}^{mark}"
    if _POWER.search(both) or _CENTS.search(both):
        return raised.translate(_RAISED)
    return raised.replace(mark, "") if _MARK.fullmatch(mark) else raised
