"""Puts a page in reading order. Gutters, the blank strips that run down it, divide columns of prose or of a table."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from statistics import median, median_high

from botmux.services.reader.building.formats.pdf.pieces import Phrase, Piece, Table

# Pieces that stand side by side, with blank space above and below them all.
Strip = list[Piece]
Span = tuple[float, float]
# In sizes of the type.
_NARROWEST_GUTTER, _NARROWEST_PROSE, _LINE_GAP, _WIDEST_ROW_GAP = 0.3, 12, 0.6, 3
_MAX_NESTING = 3


def _strips(pieces: Iterable[Piece]) -> list[Strip]:
    strips: list[Strip] = []
    bottom = 0.0
    for piece in sorted(pieces, key=lambda piece: piece.top):
        # Close lines of type overlap a little.
        slack = 0.15 * piece.size if isinstance(piece, Phrase) else 1
        if not strips or piece.top + slack > bottom:
            strips.append([])
        strips[-1].append(piece)
        bottom = max(bottom, piece.bottom - slack)
    return strips


def _gap(upper: Strip, lower: Strip) -> float:
    return min(piece.top for piece in lower) - max(piece.bottom for piece in upper)


def _columns(strips: Iterable[Strip], size: float, known: Sequence[Span] = ()) -> list[Span]:
    columns: list[Span] = []
    for left, right in sorted([*known, *((piece.left, piece.right) for strip in strips for piece in strip)]):
        if columns and left - columns[-1][1] < _NARROWEST_GUTTER * size:
            columns[-1] = columns[-1][0], max(columns[-1][1], right)
        else:
            columns.append((left, right))
    return columns


def _divided(pieces: Iterable[Piece], columns: Sequence[Span]) -> list[list[Piece]]:
    parts: list[list[Piece]] = [[] for _ in columns]
    for piece in pieces:
        parts[max(0, bisect_right(columns, piece.right, key=lambda column: column[0]) - 1)].append(piece)
    return parts


def _first_stored(pieces: Iterable[Piece]) -> int:
    return min((phrase.order for phrase in _phrases(pieces)), default=0)


def _last_stored(pieces: Iterable[Piece]) -> int:
    return max((phrase.order for phrase in _phrases(pieces)), default=0)


def _is_stored_in_turn(parts: Iterable[Sequence[Piece]]) -> bool:
    """Whether each part is stored whole before another begins."""
    ordered = sorted(filter(None, parts), key=_first_stored)
    return all(_last_stored(first) < _first_stored(second) for first, second in pairwise(ordered))


def _band_end(strips: Sequence[Strip], start: int, size: float) -> int:
    """Where the strips stop sharing the gutters of the first."""
    end = reach = start + 1
    last_stored = _last_stored(strips[start])
    # The lines of two columns may alternate, and never stand side by side.
    stored_earlier = [strip for strip in strips[end : end + 1] if _last_stored(strip) < last_stored]
    columns = _columns([strips[start], *stored_earlier], size)
    while len(columns) > 1 and reach < len(strips):
        strip = strips[reach]
        wider, is_divided = _columns([strip], size, columns), len(_columns([strip], size)) > 1
        if len(wider) < (2 if is_divided else len(columns)):
            break
        # A heading that is stored after all that is above it stands under all the columns.
        if _is_heading(strip, size) and _first_stored(strip) > last_stored:
            break
        is_within = _first_stored(strip) < last_stored
        columns, reach, last_stored = wider, reach + 1, max(last_stored, _last_stored(strip))
        # A line in one column counts if it follows on closely. If not, it may be the heading of what comes next.
        if is_divided or is_within or (end == reach - 1 and _gap(strips[end - 1], strip) < _LINE_GAP * size):
            end = reach
    is_prose = len(columns) > 1 and _is_prose(_divided(_pieces(strips[start:end]), columns), size)
    return reach if is_prose and reach == len(strips) else end


def _pieces(strips: Iterable[Strip]) -> list[Piece]:
    return [piece for strip in strips for piece in strip]


def _is_prose(parts: Sequence[Sequence[Piece]], size: float) -> bool:
    """Prose is stored column by column, or else line by line in wide, filled columns. A table is stored by cells."""
    phrases = [[piece for piece in part if isinstance(piece, Phrase)] for part in parts if part]
    if sum(map(len, phrases)) < sum(map(len, parts)):
        return True
    widest = [max(phrase.width for phrase in part) for part in phrases]
    if max(map(len, phrases)) > 1 and _is_stored_in_turn(phrases):
        return max(widest) >= _NARROWEST_PROSE * size
    lines = by_line(chain(*phrases))
    return _is_stored_in_turn(lines) and all(
        len(part) > 3 and median(phrase.width for phrase in part) >= max(0.8 * most, _NARROWEST_PROSE * size)
        for part, most in zip(phrases, widest, strict=True)
    )


def _table(strips: Sequence[Strip], size: float) -> Table | None:
    # A name in the first row may stand over several columns.
    columns = max(_columns(strips, size), _columns(strips[1:], size), key=len)
    lines = [[_phrases(cell) for cell in _divided(strip, columns)] for strip in strips]
    for at in range(len(columns) - 1, 0, -1):
        if not lines[0][at - 1] and any(phrase.left < columns[at - 1][1] for phrase in lines[0][at]):
            lines[0][at - 1] = lines[0][at]
    gaps = [_gap(upper, lower) for upper, lower in pairwise(strips)]
    counts = [sum(map(bool, line)) for line in lines[1:]]
    between_rows = median_high(gap for gap, count in zip(gaps, counts, strict=True) if count == max(counts))
    rows = [lines[0]]
    by_rows = not _is_stored_in_turn(_divided(_pieces(strips), columns))
    for line, strip, gap in zip(lines[1:], strips[1:], gaps, strict=True):
        is_subheader = len(rows) == 1 and sum(map(bool, line)) > len({id(cell) for cell in rows[0] if cell})
        # The lines of a wrapped cell are stored together, or else stand closer than rows do.
        is_stored_within = by_rows and _first_stored(strip) < _last_stored(chain(*rows[-1]))
        is_close = gap + 0.2 * size < between_rows and gap < size
        if (is_stored_within or is_close or (not line[0] and gap < _LINE_GAP * size)) and not is_subheader:
            for cell, more in zip(rows[-1], line, strict=True):
                cell += more
        else:
            rows.append(line)
    filled = [sum(map(bool, row)) for row in rows]
    if sum(count > 1 for count in filled) < 2 or sum(filled) < 0.6 * len(rows) * len(columns):
        return None
    return Table(columns[0][0], strips[0][0].top, columns[-1][1], strips[-1][-1].bottom, rows)


def _phrases(pieces: Iterable[Piece]) -> list[Phrase]:
    return [piece for piece in pieces if isinstance(piece, Phrase)]


def by_line(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """From the top, and from the left."""
    lines: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.middle):
        if not lines or phrase.middle - lines[-1][0].middle > phrase.size / 2:
            lines.append([])
        lines[-1].append(phrase)
    return [sorted(line, key=lambda phrase: phrase.left) for line in lines]


def _tables(band: list[Strip], size: float) -> Iterator[Table | list[Strip]]:
    """A band may hold several tables, with headings or wide spaces between them."""
    start = 0
    for at in range(1, len(band) + 1):
        pair = band[at - 1 : at + 1]
        if at == len(band) or any(_is_heading(one, size) for one in pair) or _gap(*pair) > _WIDEST_ROW_GAP * size:
            yield (at - start > 1 and _table(band[start:at], size)) or band[start:at]
            start = at


def _is_heading(strip: Strip, size: float) -> bool:
    return len(strip) == 1 and any(one.bold or one.size > 1.1 * size for one in _phrases(strip))


def _strips_above(earlier: Sequence[Strip], band: Sequence[Strip], columns: Sequence[Span], size: float) -> int:
    """How many of the earlier strips belong to the band, as a later column may start higher than the first."""
    count, first = 0, _first_stored(_pieces(band))
    for taken, strip in enumerate(reversed(earlier), 1):
        if len(_columns([strip], size, columns)) < len(columns):
            break
        if _last_stored(strip) > first and strip[0].left > columns[0][1]:
            count = taken
    return count


def regions(pieces: Sequence[Piece], size: float, depth: int = 0) -> Iterator[Table | list[Phrase]]:
    """Tables, and the lines of each stretch of a column, in reading order. `size` is that of the body's type."""
    strips, start = _strips(pieces), 0
    waiting: list[Strip] = []

    def flush() -> Iterator[list[Phrase]]:
        if lines := by_line(_phrases(_pieces(waiting))):
            yield [Phrase.of(line) for line in lines]
        waiting.clear()

    while start < len(strips):
        end = _band_end(strips, start, size)
        band, start = strips[start:end], end
        columns = _columns(band, size)
        if len(columns) > 1 and depth < _MAX_NESTING and _is_prose(_divided(_pieces(band), columns), size):
            for _ in range(_strips_above(waiting, band, columns, size)):
                band.append(waiting.pop())
            yield from flush()
            for column in _divided(_pieces(band), columns):
                yield from regions(column, size, depth + 1)
            continue
        ruled = [piece for piece in _pieces(band) if isinstance(piece, Table)]
        parts: Iterable[Table | list[Strip]] = (band, *ruled) if ruled else _tables(band, size)
        for found in parts:
            if isinstance(found, Table):
                yield from flush()
                yield found
            else:
                waiting += found
    yield from flush()
