"""Finds known phrases in folded text."""

from collections.abc import Sequence

from ahocorasick_rs import AhoCorasick, Implementation

from botmux.language.detection import HAN


def _joined(text: str, at: int) -> bool:
    """Whether a cut at this index would split a spelled word or a number."""
    pair = text[at - 1 : at + 1] if at else ""
    return len(pair) == 2 and pair.isalnum() and not HAN.search(pair)


class PhraseFinder:
    """Each hit is (index of the phrase, start, end). "art" is not found in "start"."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self._automaton = AhoCorasick(phrases, store_patterns=False, implementation=Implementation.ContiguousNFA)

    def every(self, folded: str) -> list[tuple[int, int, int]]:
        """All hits, overlapping ones included."""
        hits = self._automaton.find_matches_as_indexes(folded, overlapping=True)
        return [hit for hit in hits if not _joined(folded, hit[1]) and not _joined(folded, hit[2])]

    def longest(self, folded: str) -> list[tuple[int, int, int]]:
        """Hits that do not overlap, from the left, the longest first."""
        kept: list[tuple[int, int, int]] = []
        for hit in sorted(self.every(folded), key=lambda hit: (hit[1], -hit[2])):
            if not kept or hit[1] >= kept[-1][2]:
                kept.append(hit)
        return kept
