"""Puts a page in reading order. A band, a run of strips with the same gutters, is columns of prose or a table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from statistics import median

from botmux.services.reader.building.formats.pdf.pieces import Phrase, Piece, RuledTable
from botmux.services.reader.building.formats.pdf.strips import (
    LINE_GAP,
    Span,
    Strip,
    by_line,
    columns_of,
    divided,
    gap_between,
    is_heading,
    is_stored_in_turn,
    phrases_in,
    pieces_in,
    stored_first,
    stored_last,
    strips_of,
)
from botmux.services.reader.building.formats.pdf.unruled import unruled_tables

# In sizes of the type.
_NARROWEST_PROSE = 12
_MAX_NESTING = 3


def _is_prose(parts: Sequence[Sequence[Piece]], size: float) -> bool:
    """Tells columns of prose from a table, by the order of the text in the file.

    Prose comes column by column, or else line by line in wide, filled columns. A table comes cell by cell.
    """
    phrases = [[piece for piece in part if isinstance(piece, Phrase)] for part in parts if part]
    if sum(map(len, phrases)) < sum(map(len, parts)):
        return True
    widest = [max(phrase.width for phrase in part) for part in phrases]
    if max(map(len, phrases)) > 1 and is_stored_in_turn(phrases):
        return max(widest) >= _NARROWEST_PROSE * size
    lines = by_line(chain(*phrases))
    return is_stored_in_turn(lines) and all(
        len(part) > 3 and median(phrase.width for phrase in part) >= max(0.8 * most, _NARROWEST_PROSE * size)
        for part, most in zip(phrases, widest, strict=True)
    )


def _band_end(strips: Sequence[Strip], start: int, size: float) -> int:
    """Where the strips stop sharing the gutters of the first."""
    end = reach = start + 1
    last_stored = stored_last(strips[start])
    # The lines of two columns may alternate, and never stand side by side.
    stored_earlier = [strip for strip in strips[end : end + 1] if stored_last(strip) < last_stored]
    columns = columns_of([strips[start], *stored_earlier], size)
    while len(columns) > 1 and reach < len(strips):
        strip = strips[reach]
        wider, is_divided = columns_of([strip], size, columns), len(columns_of([strip], size)) > 1
        if len(wider) < (2 if is_divided else len(columns)):
            break
        # A heading that is stored after all that is above it stands under all the columns.
        if is_heading(strip, size) and stored_first(strip) > last_stored:
            break
        is_within = stored_first(strip) < last_stored
        columns, reach, last_stored = wider, reach + 1, max(last_stored, stored_last(strip))
        # A line in one column counts if it follows on closely. If not, it may be the heading of what comes next.
        if is_divided or is_within or (end == reach - 1 and gap_between(strips[end - 1], strip) < LINE_GAP * size):
            end = reach
    is_prose = len(columns) > 1 and _is_prose(divided(pieces_in(strips[start:end]), columns), size)
    return reach if is_prose and reach == len(strips) else end


def _strips_above(earlier: Sequence[Strip], band: Sequence[Strip], columns: Sequence[Span], size: float) -> int:
    """How many of the earlier strips belong to the band, as a later column may start higher than the first."""
    count, first = 0, stored_first(pieces_in(band))
    for taken, strip in enumerate(reversed(earlier), 1):
        if len(columns_of([strip], size, columns)) < len(columns):
            break
        if stored_last(strip) > first and strip[0].left > columns[0][1]:
            count = taken
    return count


def regions(pieces: Sequence[Piece], size: float, depth: int = 0) -> Iterator[RuledTable | list[Phrase]]:
    """Tables, and the lines of each stretch of a column, in reading order. `size` is that of the body's type."""
    strips, start = strips_of(pieces), 0
    waiting: list[Strip] = []

    def flush() -> Iterator[list[Phrase]]:
        if lines := by_line(phrases_in(pieces_in(waiting))):
            yield [Phrase.of(line) for line in lines]
        waiting.clear()

    while start < len(strips):
        end = _band_end(strips, start, size)
        band, start = strips[start:end], end
        columns = columns_of(band, size)
        if len(columns) > 1 and depth < _MAX_NESTING and _is_prose(divided(pieces_in(band), columns), size):
            for _ in range(_strips_above(waiting, band, columns, size)):
                band.append(waiting.pop())
            yield from flush()
            for column in divided(pieces_in(band), columns):
                yield from regions(column, size, depth + 1)
            continue
        ruled = [piece for piece in pieces_in(band) if isinstance(piece, RuledTable)]
        parts: Iterable[RuledTable | list[Strip]] = (band, *ruled) if ruled else unruled_tables(band, size)
        for found in parts:
            if isinstance(found, RuledTable):
                yield from flush()
                yield found
            else:
                waiting += found
    yield from flush()
