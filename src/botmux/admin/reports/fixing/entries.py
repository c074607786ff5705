"""Works out how entries must change for one message to get one answer, or none."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass

from botmux.admin.learning.faq import shown_for
from botmux.content.editing.editor import entry_in
from botmux.content.editing.entries import name_of, question_key
from botmux.content.editing.merged_entries import MergedEntries
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry
from botmux.v1.transcripts_pb2 import FixTurnRequest


@dataclass(frozen=True)
class Fix:
    request: FixTurnRequest
    question: str
    # Whether the turn's user may get an entry. One for other users may keep the same question.
    is_shown: Callable[[Entry], bool]
    # The bot and the id of what answers the message now.
    given: tuple[str, str]

    def changes(self, sheet: MergedEntries) -> list[Entry]:
        """The entry that is to answer comes last."""
        owners = [entry for entry in sheet.with_question(self.question) if self.is_shown(entry)]
        target = self._target(sheet, owners) if sheet.bot == "faq" and not self.request.decline else None
        changed = {entry.id: self._without(entry) for entry in owners if not target or entry.id != target.id}
        if self.request.decline and self.given[0] == sheet.bot and (giver := sheet.entries.get(self.given[1])):
            changed.setdefault(giver.id, copy(giver)).not_for.append(self.question)
        return [*changed.values(), *([target] if target else [])]

    def _is_it(self, question: str) -> bool:
        return question_key(question) == question_key(self.question)

    def _names(self, entry: Entry) -> bool:
        """An entry with an answer in each language is known by a question in each."""
        return self._is_it(shown_for(entry.questions, self.question) if entry.answers[1:] else entry.questions[0])

    def _target(self, faq: MergedEntries, owners: list[Entry]) -> Entry:
        if self.request.entry_id:
            entry = copy(entry_in(faq, self.request.entry_id))
            if not self.is_shown(entry):
                raise BotmuxError(
                    tr(
                        '"{entry}" is limited to other customers or other days, so this one cannot get it.',
                        entry=name_of(entry),
                    )
                )
            entry.questions.extend([self.question] * (not any(map(self._is_it, entry.questions))))
            return entry
        # A second entry for the question that one is known by would make customers choose between them.
        if not (named := list(filter(self._names, owners))):
            return Entry(questions=[self.question], answers=[self.request.answer])
        entry = copy(next((one for one in named if ("faq", one.id) == self.given), named[0]))
        entry.answers[list(entry.answers).index(shown_for(entry.answers, self.request.answer))] = self.request.answer
        return entry

    def _without(self, entry: Entry) -> Entry:
        left = copy(entry)
        left.questions[:] = [question for question in entry.questions if not self._is_it(question)]
        if not left.questions:
            raise BotmuxError(
                tr(
                    '"{question}" is the only question of an entry. Change or delete that entry first.',
                    question=self.question,
                )
            )
        return left
