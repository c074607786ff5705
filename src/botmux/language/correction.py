"""Noisy-channel correction of typos and homophones, toward the bot's own vocabulary only."""

import re
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from botmux.language.detection import HAN_RANGE
from botmux.language.folding import Folded
from botmux.language.language_model import LanguageModel, pair_ids, unit_ids
from botmux.language.words import units, words
from botmux.runtime.release.files import read_array, read_json
from botmux.search.retrieval.sorted_keys import rows_of

LONGEST_CHINESE_WORD = 4
ENGLISH_WORD = re.compile(rf"(?<![^\W{HAN_RANGE}])(?<![@/.'-])[a-z]{{3,24}}(?![^\W{HAN_RANGE}]|['@/-]|\.\w)")
_CHINESE_RUN = re.compile(f"[{HAN_RANGE}]{{2,}}")
_MAX_CORRECTIONS = 8
_CONTEXT = 24
# The channel model, in nats: the cost of changing a character, of breaking a real word, and of an English edit.
_CHARACTER_COST = 4.5
_REAL_WORD_COST = 6.0
_EDIT_COST = 5.0


class Corrector:
    """Written by botmux.building.training.correction."""

    def __init__(self, folder: Path) -> None:
        stored = read_json(folder / "words.json")
        self._model = LanguageModel(folder)
        self._known = frozenset(stored["english"])
        self._by_length: dict[int, list[str]] = {}
        for word in stored["english"]:
            self._by_length.setdefault(len(word), []).append(word)
        self._dictionary = read_array(folder, "dictionary")
        # Maps homophones to one representative character, so that words that sound alike have equal keys.
        self._to_sound = {ord(char): chars[0] for chars in stored["sounds"] for char in chars}
        self._by_sound: dict[str, list[str]] = {}
        for word in stored["chinese"]:
            self._by_sound.setdefault(word.translate(self._to_sound), []).append(word)

    def correct(self, folded: Folded) -> str:
        text = folded.text
        unknown = [match for match in ENGLISH_WORD.finditer(text) if match[0] not in self._known]
        for match in reversed(unknown[:_MAX_CORRECTIONS]):
            start, end = match.span()
            # A capital inside a sentence marks a name, and several mark a code.
            typed = folded.as_typed(start, end)
            if typed.islower() or (not start and typed.istitle()):
                before, after = text[:start], text[end:]
                text = before + self._english(match[0], before[-_CONTEXT:], after[:_CONTEXT]) + after
        return _CHINESE_RUN.sub(self._chinese, text) if self._by_sound and not text.isascii() else text

    def _english(self, word: str, before: str, after: str) -> str:
        if rows_of(self._dictionary, np.uint32(crc32(word.encode()))):
            return word
        edits = 1 if len(word) < 8 else 2
        options = [
            (found, distance)
            for length in range(len(word) - edits, len(word) + edits + 1)
            for found, distance, _ in process.extract(
                word, self._by_length.get(length, ()), scorer=OSA.distance, score_cutoff=edits, limit=8
            )
        ]
        if not options:
            return word
        left, right = units(before)[-1:], units(after)[:1]
        *logs, own = self._model.log_probabilities([[*left, one, *right] for one, _ in (*options, (word, 0))])
        score, best = max((log - _EDIT_COST * far, one) for log, (one, far) in zip(logs, options, strict=True))
        # A short word is one edit away from many, so the language model must favour the change.
        return best if len(word) > 4 or score > own - _EDIT_COST / 2 else word

    def _homophones(self, run: str, unseen: list[bool]) -> Iterator[tuple[str, list[int]]]:
        """Each variant of the run with a homophone from the vocabulary substituted, and the positions that changed."""
        sounds = run.translate(self._to_sound)
        for start in range(len(run) - 1):
            for end in range(start + 2, min(start + LONGEST_CHINESE_WORD, len(run)) + 1):
                if any(unseen[start : end - 1]):
                    for word in self._by_sound.get(sounds[start:end], ()):
                        yield (
                            run[:start] + word + run[end:],
                            [at for at, char in enumerate(word, start) if char != run[at]],
                        )

    def _chinese(self, match: re.Match[str]) -> str:
        run = match[0]
        for _ in range(_MAX_CORRECTIONS if len(run) <= 2 * _CONTEXT else 0):
            unseen = (self._model.counts(pair_ids(unit_ids(run)))[1:-1] == 0).tolist()
            options = [(option, changed) for option, changed in self._homophones(run, unseen) if changed]
            if not options:
                break
            own, *logs = self._model.log_probabilities([run, *(option for option, _ in options)])
            gains = [
                log - own - _CHARACTER_COST * len(changed) for log, (_, changed) in zip(logs, options, strict=True)
            ]
            if max(gains) <= 0:
                break
            in_word = [len(word) > 1 for word in words(run) for _ in word]
            gain, best = max(
                (gain - _REAL_WORD_COST * any(in_word[at] for at in changed), option)
                for gain, (option, changed) in zip(gains, options, strict=True)
            )
            if gain <= 0:
                break
            run = best
        return run
