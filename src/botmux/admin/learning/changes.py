"""Validates the suggestions that an operator accepts, and computes the changed entries."""

from collections.abc import Iterable, Sequence
from copy import copy

from botmux.admin.learning.faq import shown_for
from botmux.admin.learning.user_questions import UserQuestion
from botmux.content.editing.editor import entry_in
from botmux.content.editing.entries import name_of, question_key
from botmux.content.editing.limits import limits_of
from botmux.content.editing.merged_entries import MergedEntries
from botmux.errors import InvalidRequestError
from botmux.messages import tr
from botmux.router.api.limits import check_text
from botmux.v1.content_pb2 import Entry
from botmux.v1.learning_pb2 import (
    SUGGESTION_KIND_ADD_QUESTION,
    SUGGESTION_KIND_REMOVE_QUESTION,
    Acceptance,
    AnswerGapRequest,
    Suggestion,
)


def fit_to_store(text: str) -> str:
    """The only way that a user's question enters the FAQ. It is checked, because autocomplete shows it to others."""
    check_text(text)
    question = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    if not question_key(question):
        raise InvalidRequestError(tr("a question is empty"))
    if UserQuestion.of(question).masked:
        raise InvalidRequestError(
            tr('"{question}" holds a mask, a long number or an e-mail address. Reword it.', question=question)
        )
    return question


class _Draft:
    """The entries that one call changes."""

    def __init__(self, faq: MergedEntries) -> None:
        self._faq = faq
        self.entries: dict[str, Entry] = {}
        # The entry that each added question went to.
        self._added: dict[str, Entry] = {}

    def entry(self, entry_id: str, version: str = "") -> Entry:
        served = entry_in(self._faq, entry_id, version)
        return self.entries.setdefault(entry_id, copy(served))

    def add_question(self, entry: Entry, text: str) -> None:
        key = question_key(question := fit_to_store(text))
        owners = [self._added[key]] if key in self._added else self._faq.with_question(question)
        if not (owners := [one for one in owners if limits_of(one) == limits_of(entry)]):
            entry.questions.append(question)
            self._added[key] = entry
        elif all(one.id != entry.id for one in owners):
            raise InvalidRequestError(
                tr(
                    '"{question}" is a question of "{entry}". Leave it out, or change that entry.',
                    question=question,
                    entry=name_of(owners[0]),
                )
            )


def answering(request: AnswerGapRequest, faq: MergedEntries) -> list[Entry]:
    draft = _Draft(faq)
    entry = draft.entry(request.entry_id) if request.entry_id else Entry(answers=[request.answer])
    for question in request.questions:
        draft.add_question(entry, question)
    entry.not_for.extend(map(fit_to_store, request.not_for))
    return [entry]


def accepting(accepted: Sequence[tuple[Suggestion, Acceptance]], faq: MergedEntries) -> Iterable[Entry]:
    draft = _Draft(faq)
    for suggestion, acceptance in accepted:
        entry, text = draft.entry(suggestion.entry.id, acceptance.version), acceptance.text.strip()
        if suggestion.kind == SUGGESTION_KIND_ADD_QUESTION:
            draft.add_question(entry, text or suggestion.question.text)
        elif suggestion.kind == SUGGESTION_KIND_REMOVE_QUESTION:
            key = question_key(suggestion.question.text)
            entry.questions[:] = [question for question in entry.questions if question_key(question) != key]
        elif text:
            # It takes the place of the answer in its own language.
            old = shown_for(entry.answers, text)
            entry.answers[:] = [text if answer == old else answer for answer in entry.answers]
        else:
            raise InvalidRequestError(tr('revising "{entry}" needs the new answer as its text', entry=name_of(entry)))
    return draft.entries.values()
