"""Finds the questions that begin like, or resemble, what a user has typed so far."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice, pairwise

import numpy as np

from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.language.words import units
from botmux.runtime.release.files import Floats, Ints
from botmux.search.matching.questions import Mask
from botmux.search.retrieval.ranking import top

_LAST = "\U0010ffff"
_MAX_UNITS = 32
# The share of what was typed, by weight, that a question must hold.
_ENOUGH = 0.6
_LOOKED_AT = 200
_PINYIN = re.compile(f"(?:[a-z]|{HAN.pattern})*[a-z]")


def _terms(found: list[str]) -> set[str]:
    """Words and characters, and pairs of Chinese characters, which stand in for Chinese words."""
    pairs = (a + b for a, b in pairwise(found) if not a.isascii() and not b.isascii())
    return {*found, *pairs}


class _Lines:
    """Many short texts joined into one string, so that a search of them all is one call of str.find."""

    def __init__(self, lines: list[str]) -> None:
        self._text = "".join(f"\n{line}" for line in lines)
        self._starts = list(accumulate((len(line) + 1 for line in lines), initial=0))

    def holding(self, wanted: str) -> Iterator[int]:
        at = self._text.find(wanted)
        while at >= 0:
            line = bisect_right(self._starts, at) - 1
            yield line
            at = self._text.find(wanted, self._starts[line + 1])


class Completions:
    def __init__(self, entries: Iterable[tuple[int, Iterable[str]]], sounds: dict[int, str]) -> None:
        """Takes each entry's number and questions, and the pinyin of each character with a space after it."""
        # An entry's first question is the one that the operator worded for users, so those come first.
        rows = sorted((at > 0, len(q), q, number) for number, questions in entries for at, q in enumerate(questions))
        self._questions, self._sounds = [row[2] for row in rows], sounds
        self._entry_of: Ints = np.array([row[3] for row in rows], np.int32)
        self._order = np.linspace(0.01, 0, len(rows), dtype=np.float32)
        split = [units(fold(question)) for question in self._questions]
        self._keys = [" ".join(found) for found in split]
        self._by_key: Ints = np.array(sorted(range(len(rows)), key=self._keys.__getitem__), np.int32)
        postings: dict[str, list[int]] = {}
        for row, found in enumerate(split):
            for term in _terms(found):
                postings.setdefault(term, []).append(row)
        # Sorted, so that the terms with one beginning, and their rows, stand together.
        self._terms = sorted(postings)
        self._starts = list(accumulate((len(postings[term]) for term in self._terms), initial=0))
        self._rows: Ints = np.fromiter(chain.from_iterable(map(postings.__getitem__, self._terms)), np.int32)
        chinese = ["" if key.isascii() else key.translate(sounds).split() for key in self._keys]
        self._spelled = _Lines(["".join(syllables) for syllables in chinese])
        self._initials = _Lines(["".join(syllable[0] for syllable in syllables) for syllables in chinese])

    def _holding(self, term: str, as_start: bool) -> Ints:
        first, last = bisect_left(self._terms, term), bisect_right(self._terms, term + _LAST * as_start)
        return self._rows[self._starts[first] : self._starts[last]]

    def _scores(self, typed: list[str]) -> Floats:
        held, total = np.zeros(len(self._keys), np.float32), 0.0
        for term in sorted(_terms(typed)):
            # The last word may be unfinished, and a long word may have another ending.
            stem = term[: max(4, len(term) - 2)] if term.isalpha() and term != typed[-1] else term
            rows = self._holding(stem, term.isascii() and (term == typed[-1] or len(term) > 3))
            weight = math.log(2 + len(held) / (1 + len(rows))) if len(rows) else math.log(2 + len(held)) / 2
            held[rows] += weight
            total += weight
        held /= total
        key = " ".join(typed)
        first, last = (bisect_left(self._by_key, k, key=self._keys.__getitem__) for k in (key, key + _LAST))
        held[self._by_key[first:last]] = 2
        return held

    def _by_sound(self, typed: str, visible: Mask | None) -> Iterator[tuple[float, int]]:
        spelled = typed.translate(self._sounds).replace(" ", "")
        searches = [(0.95, self._spelled, f"\n{spelled}"), (0.9, self._initials, f"\n{spelled}")]
        for score, lines, wanted in [*searches, *[(0.85, self._spelled, spelled)] * (len(spelled) > 3)]:
            rows = (row for row in lines.holding(wanted) if visible is None or visible[self._entry_of[row]])
            yield from ((score + float(self._order[row]), row) for row in islice(rows, _LOOKED_AT))

    def of(self, text: str, visible: Mask | None) -> list[tuple[float, int, str]]:
        """Scores, entries and questions, in no order."""
        typed = units(fold(text))[:_MAX_UNITS]
        if not typed or not self._keys:
            return []
        scores = self._scores(typed)
        rows = np.flatnonzero(scores >= _ENOUGH)
        rows = rows if visible is None else rows[visible[self._entry_of[rows]]]
        ranks = scores[rows] + self._order[rows]
        best = top(ranks, _LOOKED_AT) if len(rows) else rows
        found = list(zip(ranks[best].tolist(), rows[best].tolist(), strict=True))
        if self._sounds and _PINYIN.fullmatch(joined := "".join(typed).replace("'", "")):
            found += self._by_sound(joined, visible)
        return [(score, int(self._entry_of[row]), self._questions[row]) for score, row in found]
