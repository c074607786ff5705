"""Cuts a page across into strips, and down into columns at its gutters: the blank spaces that run down it."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from botmux.services.reader.building.formats.pdf.pieces import Phrase, Piece

# Pieces that stand side by side, with blank space above and below them all.
Strip = list[Piece]
Span = tuple[float, float]
# In sizes of the type.
_NARROWEST_GUTTER, LINE_GAP = 0.3, 0.6


def pieces_in(strips: Iterable[Strip]) -> list[Piece]:
    return [piece for strip in strips for piece in strip]


def phrases_in(pieces: Iterable[Piece]) -> list[Phrase]:
    return [piece for piece in pieces if isinstance(piece, Phrase)]


def strips_of(pieces: Iterable[Piece]) -> list[Strip]:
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


def by_line(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """From the top, and from the left."""
    lines: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.middle):
        if not lines or phrase.middle - lines[-1][0].middle > phrase.size / 2:
            lines.append([])
        lines[-1].append(phrase)
    return [sorted(line, key=lambda phrase: phrase.left) for line in lines]


def gap_between(upper: Strip, lower: Strip) -> float:
    return min(piece.top for piece in lower) - max(piece.bottom for piece in upper)


def is_heading(strip: Strip, size: float) -> bool:
    return len(strip) == 1 and any(one.bold or one.size > 1.1 * size for one in phrases_in(strip))


def columns_of(strips: Iterable[Strip], size: float, known: Sequence[Span] = ()) -> list[Span]:
    columns: list[Span] = []
    for left, right in sorted([*known, *((piece.left, piece.right) for strip in strips for piece in strip)]):
        if columns and left - columns[-1][1] < _NARROWEST_GUTTER * size:
            columns[-1] = columns[-1][0], max(columns[-1][1], right)
        else:
            columns.append((left, right))
    return columns


def divided(pieces: Iterable[Piece], columns: Sequence[Span]) -> list[list[Piece]]:
    parts: list[list[Piece]] = [[] for _ in columns]
    for piece in pieces:
        parts[max(0, bisect_right(columns, piece.right, key=lambda column: column[0]) - 1)].append(piece)
    return parts


def stored_first(pieces: Iterable[Piece]) -> int:
    return min((phrase.order for phrase in phrases_in(pieces)), default=0)


def stored_last(pieces: Iterable[Piece]) -> int:
    return max((phrase.order for phrase in phrases_in(pieces)), default=0)


def is_stored_in_turn(parts: Iterable[Sequence[Piece]]) -> bool:
    """Whether each part is stored whole before another begins."""
    ordered = sorted(filter(None, parts), key=stored_first)
    return all(stored_last(first) < stored_first(second) for first, second in pairwise(ordered))
