"""The served entries under the numbers that the matcher knows them by, and which of them a request may see."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from datetime import tzinfo

import numpy as np

from botmux.content.editing.entries import looks_like_id, question_key
from botmux.content.editing.limits import Limit, limits_of
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.editing.release_entries import ReleaseEntries
from botmux.language.detection import detect_language
from botmux.language.folding import fold
from botmux.search.matching.questions import Mask
from botmux.v1.content_pb2 import Entry

_CACHED_MASKS = 64


def in_language(texts: Iterable[str], language: str) -> list[str]:
    every = list(texts)
    return every if len(every) == 1 else [text for text in every if detect_language(text) in (language, None)] or every


def new_questions(built: Entry | None, served: Entry) -> tuple[bool, list[str]]:
    """Whether the matcher's entry can stay, and the questions to add. One that lost a question is added anew."""
    old = set(built.questions) if built is not None else set()
    stays = bool(old) and old.issubset(served.questions)
    return stays, [question for question in served.questions if not stays or question not in old]


class EntryIndex:
    """The built entries come first, then one number for the messages to decline, then the added entries."""

    def __init__(self, stored: ReleaseEntries, sheet: MergedEntries, zone: tzinfo) -> None:
        self.sheet, self.entries, self.numbers = sheet, [*stored.built, Entry()], dict(stored.numbers)
        # The questions that the matcher was built without, and the built entry that an added one takes over from.
        self.added: dict[int, list[str]] = {}
        self.replaces: dict[int, int] = {}
        # The entries whose answers the build did not index.
        self.rewritten: set[int] = set()
        self.out_of_scope = len(stored.built)
        hidden, notable = [], list(stored.elaborate)
        for entry_id, built, served in stored.changes(sheet):
            stays, questions = (False, []) if served is None else new_questions(built, served)
            if built is not None and not stays:
                hidden.append(self.numbers.pop(entry_id))
            if served is None:
                continue
            number = self.numbers.setdefault(entry_id, len(self.entries))
            self.entries[number : number + 1] = [served]
            notable.append(entry_id)
            if not stays or built is None or built.answers != served.answers:
                self.rewritten.add(number)
            if questions:
                self.added[number] = questions
            if built is not None and not stays:
                self.replaces[number] = hidden[-1]
        self._alive: Mask | None = None
        if hidden:
            self._alive = np.ones(len(self.entries), np.bool_)
            self._alive[hidden] = False
        # The entries that may have more than questions and answers.
        self.notable = numbers = sorted({self.numbers[entry_id] for entry_id in notable if entry_id in self.numbers})
        self._limit(numbers, zone)
        self._named = {text: sheet.named_by(text) for number in numbers for text in self.entries[number].follow_ups}
        self.has_follow_ups = bool(self._named)
        self._worded: dict[tuple[int, str], tuple[str, str, list[str]]] = {}

    def _limit(self, numbers: list[int], zone: tzinfo) -> None:
        groups: dict[tuple[str, str, str], list[int]] = {}
        # For an entry, those with the same first question and narrower limits, which answer in its place.
        self._stand_ins: dict[int, list[int]] = {}
        for number in sorted(numbers, key=lambda number: -_narrowness(self.entries[number])):
            entry = self.entries[number]
            if any(limits_of(entry)):
                groups.setdefault(limits_of(entry), []).append(number)
                for other in self.sheet.with_question(entry.questions[0]):
                    same = question_key(other.questions[0]) == question_key(entry.questions[0])
                    if same and _narrowness(other) < _narrowness(entry):
                        self._stand_ins.setdefault(self.numbers[other.id], []).append(number)
        self._limits = [(Limit.of(*limits, zone), members) for limits, members in groups.items()]
        self._names = {name for limit, _ in self._limits for name in limit.conditions}
        self._moments = sorted({moment for limit, _ in self._limits for moment in (limit.start, limit.end)})
        self._masks: dict[object, Mask] = {}

    def visible(self, metadata: Mapping[str, str], now: float) -> Mask | None:
        """A flag for each number. None where all may be seen."""
        if not self._limits:
            return self._alive
        folded = {key: fold(metadata[name]) for name in sorted(metadata) if (key := fold(name)) in self._names}
        now = now or time.time()
        situation = (bisect_right(self._moments, now), *folded.items())
        if (mask := self._masks.get(situation)) is None:
            mask = np.ones(len(self.entries), np.bool_) if self._alive is None else self._alive.copy()
            mask[[n for limit, members in self._limits if not limit.allows(folded, now) for n in members]] = False
            if len(self._masks) >= _CACHED_MASKS:
                self._masks.clear()
            self._masks[situation] = mask
        return mask

    def number_of(self, entry_id: str, visible: Mask | None) -> int | None:
        number = self.numbers.get(entry_id)
        return number if number is not None and (visible is None or visible[number]) else None

    def answering(self, number: int, visible: Mask | None) -> int:
        if visible is None or number not in self._stand_ins:
            return number
        return next((other for other in self._stand_ins[number] if visible[other]), number)

    def worded(self, number: int, language: str) -> tuple[str, str, list[str]]:
        """An entry's id, the question to show and the answers."""
        if (found := self._worded.get((number, language))) is None:
            entry = self.entries[number]
            found = entry.id, in_language(entry.questions, language)[0], in_language(entry.answers, language)
            self._worded[number, language] = found
        return found

    def buttons(self, follow_ups: Iterable[str], language: str, visible: Mask | None, last: bool) -> list[str]:
        """A follow-up that names no entry is a message as it stands, unless nobody else can look its id up."""
        shown = []
        for text in follow_ups:
            ids = self._named[text] if text in self._named else self.sheet.named_by(text)
            numbers = [number for entry_id in ids if (number := self.number_of(entry_id, visible)) is not None]
            if numbers:
                written = text not in ids and text in self.entries[numbers[0]].questions
                shown.append(text if written else self.worded(numbers[0], language)[1])
            elif not ids and not (last and looks_like_id(text)):
                shown.append(text)
        return list(dict.fromkeys(shown))


def _narrowness(entry: Entry) -> int:
    return entry.only_for.count("=") + bool(entry.valid_from or entry.valid_until)
