"""Keeps routing up to date with the questions that were added since the build."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from botmux.content.editing.declined import declined_in
from botmux.content.editing.entries import EDITABLE, question_key
from botmux.content.editing.release_entries import ReleaseEntries
from botmux.language.folding import Folded, fold
from botmux.language.rewriting import Rewriter
from botmux.language.terms import content_terms
from botmux.language.words import UNIT, units, word_splitter
from botmux.router.handoff.requests import asks_for_person
from botmux.runtime.bots import Bot
from botmux.runtime.release.files import read_json
from botmux.runtime.release.store import Release
from botmux.search.entries.exclusions import keys_of
from botmux.search.entries.index import new_questions
from botmux.search.models.workers import Workers
from botmux.v1.bot_pb2 import Analysis
from botmux.v1.content_pb2 import Edit


@dataclass(frozen=True)
class Additions:
    """What the classifier and the corrector were not trained on."""

    # For each bot that has new questions, their terms.
    terms: dict[str, set[str]] = field(default_factory=dict)
    # Words, and pairs of Chinese characters.
    spellings: set[str] = field(default_factory=set)
    answers_for_person: bool = False
    # The questions of the entries that a file has and an edit deleted.
    withdrawn: set[str] = field(default_factory=set)
    # The messages that staff have said no bot may answer, unless an entry has them as a question.
    declined: set[str] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class _Read:
    terms: list[str]
    spellings: list[str]
    asks_for_person: bool


class EditOverlay:
    def __init__(self, release: Release, empty_bots: Mapping[str, Bot]) -> None:
        """`empty_bots` answer for the FAQ or chit-chat where the release has none. They run in the router's process."""
        self.empty_bots, self.added = empty_bots, Additions()
        self._release, self._thread = release, Workers("edits", 1)
        settings = release.manifest.settings
        self._rewriter, self._split = Rewriter(settings.synonyms), word_splitter(settings.languages)
        self._declines = bool(read_json(release.folder / "router/router.json")["out_of_scope"])
        self._stored: dict[str, ReleaseEntries] = {}
        self._read: dict[str, _Read] = {}

    @property
    def unbuilt(self) -> list[str]:
        """The empty bots that have something to say: entries that were added, or out-of-scope examples."""
        return [name for name in self.empty_bots if name in self.added.terms or (name == "faq" and self._declines)]

    def bots_for(self, words: Sequence[str]) -> list[str]:
        """Those with a new question that shares a term with the message."""
        return [bot for bot, terms in self.added.terms.items() if not terms.isdisjoint(content_terms(words))]

    def is_withdrawn(self, analysis: Analysis) -> bool:
        return bool(self.added.withdrawn) and not self.added.withdrawn.isdisjoint(keys_of(analysis))

    def is_declined(self, analysis: Analysis) -> bool:
        return bool(self.added.declined) and not self.added.declined.isdisjoint(keys_of(analysis))

    async def follow(self, edits: Sequence[Edit]) -> None:
        self.added = await self._thread.run(self._additions, edits)

    def _additions(self, edits: Sequence[Edit]) -> Additions:
        added: dict[str, dict[str, list[str]]] = {}
        for bot in (bot for bot in EDITABLE if any(edit.bot == bot for edit in edits)):
            stored = self._entries_of(bot)
            for entry_id, built, served in stored.changes(stored.sheet(edits)):
                if served is not None and (questions := new_questions(built, served)[1]):
                    added.setdefault(bot, {})[entry_id] = questions
        asked = {bot: [text for texts in entries.values() for text in texts] for bot, entries in added.items()}
        self._read = read = {q: self._read.get(q) or self._reading(q) for texts in asked.values() for q in texts}
        return Additions(
            {bot: {term for text in texts for term in read[text].terms} for bot, texts in asked.items()},
            {spelling for question in read.values() for spelling in question.spellings},
            any(read[text].asks_for_person for text in asked.get("faq", ())),
            self._withdrawn(edits) if any(not edit.HasField("after") for edit in edits) else set(),
            self._declined(edits),
        )

    def _entries_of(self, bot: str) -> ReleaseEntries:
        stored = self._stored[bot] = self._stored.get(bot) or ReleaseEntries.of(self._release, bot)
        return stored

    def _withdrawn(self, edits: Sequence[Edit]) -> set[str]:
        sheets = [self._entries_of(bot).sheet(edits) for bot in EDITABLE]
        deleted = (text for s in sheets for key, texts in s.deleted.items() if key in s.filed.entries for text in texts)
        return {question_key(text) for text in deleted if not any(sheet.with_question(text) for sheet in sheets)}

    def _declined(self, edits: Sequence[Edit]) -> set[str]:
        messages = declined_in(edits)
        sheets = [self._entries_of(bot).sheet(edits) for bot in EDITABLE if messages]
        return {key for key, text in messages.items() if not any(sheet.with_question(text) for sheet in sheets)}

    def _reading(self, question: str) -> _Read:
        folded = fold(question)
        found, terms = units(folded), content_terms(self._split(self._rewriter.rewrite(folded)))
        pairs = [a + b for a, b in pairwise(found) if not a.isascii() and not b.isascii()]
        return _Read(terms, [*filter(str.isascii, found), *pairs], asks_for_person(folded))

    def sparing(self, correct: Callable[[Folded], str]) -> Callable[[Folded], str]:
        """Wraps the typo corrector so that it leaves the words of added questions alone.

        `correct` replaces words and characters one for one.
        """

        def spared(folded: Folded) -> str:
            corrected, known = correct(folded), self.added.spellings
            if not known or corrected == folded.text:
                return corrected
            typed = ["", *units(folded.text), ""]
            around = zip(typed, typed[1:], typed[2:], strict=False)
            kept = (unit if known & {unit, left + unit, unit + right} else "" for left, unit, right in around)
            return UNIT.sub(lambda match: next(kept, "") or match[0], corrected)

        return spared
