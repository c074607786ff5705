"""Finds the numeric limits in a question, such as "under $50", 2020年以后 or "20 to 50 kg"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, nextafter

from botmux.language.values.found import Span
from botmux.language.values.quantities import DATE, PLAIN, Quantity, find_quantities

_BEFORE = {
    "<": r"under|below|(?:less|fewer|lower) than|before|earlier than|<|低于|小于|少于|不到|不足|早于",
    "<=": r"at most|up to|within|no more than|not more than|not over|max|<=|≤|不超过|不高于|不大于|不多于|最多|至多",
    ">": r"over|above|(?:more|greater|higher) than|after|later than|exceeds?|>|高于|大于|多于|超过|晚于",
    ">=": r"at least|no less than|not less than|since|>=|≥|不低于|不少于|不小于|至少|最少",
}
_AFTER = {
    "<": r"[以之]?前",
    "<=": r"or (?:less|under|below|fewer|lower|cheaper)|and under|[及或]?以[下内]|之内|内",
    ">": r"[以之]?后",
    ">=": r"or (?:more|over|above|higher|longer)|and (?:over|up|above)|[及或]?以上",
}
_BEFORE_PATTERNS = [(sign, re.compile(rf"(?<![a-z])(?:{words}) ?$")) for sign, words in _BEFORE.items()]
_AFTER_PATTERNS = [(sign, re.compile(rf" ?(?:{words})")) for sign, words in _AFTER.items()]
RANGE = re.compile(r" ?(?:to|and|[-–—~]|到|至|和) ?")
# A number whose dots may part its thousands.
DOTTED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?!\d)")


@dataclass(frozen=True, slots=True)
class Bound:
    span: Span
    # Both are included.
    low: float
    high: float
    dimension: str

    def admits(self, value: float) -> bool:
        return self.low <= value <= self.high


def bound_of(sign: str, quantity: Quantity, span: Span) -> Bound:
    low = high = quantity.value
    if quantity.dimension == DATE and low == int(low):
        high += 0.9999  # "After 2020" begins when that year ends.
    limits = {"<": (-inf, nextafter(low, -inf)), "<=": (-inf, high), ">": (nextafter(high, inf), inf), ">=": (low, inf)}
    return Bound(span, *limits[sign], quantity.dimension)


def with_plain_dashes(text: str) -> str:
    """In "$150-$180" the second sign would be read as the first number's unit."""
    return re.sub(r"-(?=[$¥€£])", "~", text)


def find_bounds(text: str) -> list[Bound]:
    text = with_plain_dashes(text)
    bounds: list[Bound] = []
    quantities = [
        replace(q, value=round(q.value * 1000)) if q.dimension == "euro" and DOTTED.search(text, q.start, q.end) else q
        for q in find_quantities(text)
    ]
    for quantity, following in zip(quantities, [*quantities[1:], None], strict=False):
        if bounds and quantity.start < bounds[-1].span[1]:
            continue
        before = [(m.start(), sign) for sign, p in _BEFORE_PATTERNS if (m := p.search(text, 0, quantity.start))]
        after = [(m.end(), sign) for sign, p in _AFTER_PATTERNS if (m := p.match(text, quantity.end))]
        if before:
            bounds.append(bound_of(min(before)[1], quantity, (min(before)[0], quantity.end)))
        elif after:
            bounds.append(bound_of(max(after)[1], quantity, (quantity.start, max(after)[0])))
        elif following and RANGE.fullmatch(text, quantity.end, following.start):
            # In "20 to 50 dollars" the unit is said once.
            ends = [
                q.value * (1 if q.dimension else other.size)
                for q, other in ((quantity, following), (following, quantity))
            ]
            bounds.append(
                Bound((quantity.start, following.end), min(ends), max(ends), quantity.dimension or following.dimension)
            )
    return bounds


def comparable(dimensions: Sequence[str], asked: str) -> str | None:
    """Which of a relation's dimensions a quantity of the question is in. A bare year is a date, and the reverse."""
    if asked in dimensions:
        return asked
    if asked == PLAIN and len(dimensions) == 1:
        return dimensions[0]
    return PLAIN if asked == DATE and list(dimensions) == [PLAIN] else None
