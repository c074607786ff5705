"""What a document's type and spacing say of each line: whether it is a heading, stands apart, or runs on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from botmux.services.reader.building.blocks import DECLARED_LEVELS, ENDS_SENTENCE, MINOR_LEVEL, WIDE
from botmux.services.reader.building.formats.lines import Line
from botmux.services.reader.building.formats.pdf.pieces import Phrase

_HEADING_SCALE = 1.12
# Type is much used if it has this many characters, and a third as many as the commonest.
_MUCH_USED = 400
# In sizes of the type. Shorter lines are not taken to be wrapped.
_NARROWEST_WRAPPED = 14
_USUAL_LEADING, _WIDEST_LEADING = 0.2, 1.8


class Typography:
    # Of the body's type.
    size: float
    is_all_bold: bool

    def __init__(self, phrases: Sequence[Phrase], in_tables: Sequence[Phrase]) -> None:
        lengths: Counter[tuple[float, bool]] = Counter()
        for phrase in (*phrases, *in_tables):
            lengths[phrase.size, phrase.bold] += len(phrase.text)
        # Tables and small print may have more text than the body, which is the largest type that is much used.
        most = max(lengths.values(), default=0)
        common = (font for font, length in lengths.items() if length == most or length > max(most / 3, _MUCH_USED))
        self.size, self.is_all_bold = max(common, key=lambda font: (font[0], lengths[font]), default=(1.0, False))
        self.heading_sizes = sorted({one.size for one in phrases if self.is_large(one)}, reverse=True)
        self._leading = self._leading_in(phrases, _USUAL_LEADING)

    def _leading_in(self, phrases: Sequence[Phrase], default: float) -> float:
        """The commonest space between two lines of one sentence, in sizes of the type."""
        gaps = Counter(
            round((lower.top - upper.bottom) / lower.size, 1)
            for upper, lower in pairwise(phrases)
            if upper.size == lower.size <= self.size
            and 0 < lower.top - upper.middle < _WIDEST_LEADING * lower.size
            and upper.width > _NARROWEST_WRAPPED * self.size
            and not ENDS_SENTENCE.search(upper.text)
        )
        return gaps.most_common(1)[0][0] if gaps else default

    def is_large(self, phrase: Phrase) -> bool:
        return phrase.size >= _HEADING_SCALE * self.size

    def _level(self, phrase: Phrase) -> int | None:
        if phrase.size in self.heading_sizes:
            return min(self.heading_sizes.index(phrase.size) + 1, DECLARED_LEVELS)
        return MINOR_LEVEL if phrase.bold and not self.is_all_bold else None

    def lines(self, column: Sequence[Phrase], page: int) -> Iterator[Line]:
        """A line is full if the next line's first word would not have fitted on it."""
        leading = max(self._leading, self._leading_in(column, 0))
        starts = [0] if column else []
        for at, (upper, lower) in enumerate(pairwise(column), 1):
            if lower.top - upper.bottom > max(leading + 0.25, 0.8 * self.is_large(lower)) * lower.size:
                starts.append(at)
        margin = max((one.right for one in column), default=0)
        # Text beside a picture is wrapped short of the margin.
        wrapped = {round(one.left) for one in column if one.text[0].islower()}
        margins = {left: max(one.right for one in column if round(one.left) == left) for left in wrapped}
        for start, end in pairwise([*starts, len(column)]):
            run = column[start:end]
            is_wrapped = any(one.text[0].islower() for one in run[1:])
            right = max(one.right for one in run) if is_wrapped else margins.get(round(run[0].left), margin)
            for at, one in enumerate(run):
                following = run[at + 1].text if at + 1 < len(run) else "something"
                word = 2 if WIDE.match(following) else 0.6 * len(following.partition(" ")[0]) + 1
                full = one.right + word * one.size > right and one.width > _NARROWEST_WRAPPED * self.size
                yield Line(one.text, page, bool(start and not at), full, 2 * one.left / self.size, self._level(one))
