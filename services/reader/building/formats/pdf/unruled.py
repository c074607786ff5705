"""Finds the tables that have only gutters between their columns."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from statistics import median_high

from botmux.services.reader.building.formats.pdf.pieces import RuledTable
from botmux.services.reader.building.formats.pdf.strips import (
    LINE_GAP,
    Strip,
    columns_of,
    divided,
    gap_between,
    is_heading,
    is_stored_in_turn,
    phrases_in,
    pieces_in,
    stored_first,
    stored_last,
)

# In sizes of the type.
_WIDEST_ROW_GAP = 3


def _table(strips: Sequence[Strip], size: float) -> RuledTable | None:
    # A name in the first row may stand over several columns.
    columns = max(columns_of(strips, size), columns_of(strips[1:], size), key=len)
    lines = [[phrases_in(cell) for cell in divided(strip, columns)] for strip in strips]
    for at in range(len(columns) - 1, 0, -1):
        if not lines[0][at - 1] and any(phrase.left < columns[at - 1][1] for phrase in lines[0][at]):
            lines[0][at - 1] = lines[0][at]
    gaps = [gap_between(upper, lower) for upper, lower in pairwise(strips)]
    counts = [sum(map(bool, line)) for line in lines[1:]]
    between_rows = median_high(gap for gap, count in zip(gaps, counts, strict=True) if count == max(counts))
    rows = [lines[0]]
    by_rows = not is_stored_in_turn(divided(pieces_in(strips), columns))
    for line, strip, gap in zip(lines[1:], strips[1:], gaps, strict=True):
        is_subheader = len(rows) == 1 and sum(map(bool, line)) > len({id(cell) for cell in rows[0] if cell})
        # The lines of a wrapped cell are stored together, or else stand closer than rows do.
        is_stored_within = by_rows and stored_first(strip) < stored_last(chain(*rows[-1]))
        is_close = gap + 0.2 * size < between_rows and gap < size
        if (is_stored_within or is_close or (not line[0] and gap < LINE_GAP * size)) and not is_subheader:
            for cell, more in zip(rows[-1], line, strict=True):
                cell += more
        else:
            rows.append(line)
    filled = [sum(map(bool, row)) for row in rows]
    if sum(count > 1 for count in filled) < 2 or sum(filled) < 0.6 * len(rows) * len(columns):
        return None
    return RuledTable(columns[0][0], strips[0][0].top, columns[-1][1], strips[-1][-1].bottom, rows)


def unruled_tables(band: list[Strip], size: float) -> Iterator[RuledTable | list[Strip]]:
    """A band may hold several tables, with headings or wide spaces between them."""
    start = 0
    for at in range(1, len(band) + 1):
        pair = band[at - 1 : at + 1]
        if at == len(band) or any(is_heading(one, size) for one in pair) or gap_between(*pair) > _WIDEST_ROW_GAP * size:
            yield (at - start > 1 and _table(band[start:at], size)) or band[start:at]
            start = at
