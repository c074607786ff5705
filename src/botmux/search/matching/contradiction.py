"""Notices a message that has another number than all of an entry's questions, or an antonym of their words."""

from functools import lru_cache

from botmux.language.lexicon.antonyms import sides_of
from botmux.search.matching.pair_features import opposed
from botmux.search.matching.profile import codes_of
from botmux.search.matching.questions import Questions


class Contradictions:
    def __init__(self, index: Questions) -> None:
        self._index = index
        self._details = lru_cache(maxsize=4096)(self._details_of)

    def _details_of(self, entry: int) -> tuple[frozenset[str], frozenset[str], frozenset[int]]:
        """The codes of every one of its questions, the codes of any, and the sides that any takes."""
        questions = self._index.written(entry) or [""]
        # One search of them all is many times quicker than one of each, and few entries have a code in every one.
        joined, always = "|".join(questions), codes_of(questions[0])
        for question in questions:
            always = always and always & codes_of(question)
        return always, codes_of(joined), sides_of(joined)

    def of(self, text: str, entries: list[int]) -> list[bool]:
        """Whether the message names another number or model than each entry, or asks for its opposite."""
        codes, sides = codes_of(text), sides_of(text)
        if not codes and not sides:
            return [False] * len(entries)
        return [
            bool(always - codes and codes - ever) or opposed(sides, taken)
            for always, ever, taken in map(self._details, entries)
        ]
