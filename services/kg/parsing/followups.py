"""Carries the subject or the relation over from one turn to the next."""

import json
from contextlib import suppress
from dataclasses import dataclass

from botmux.language.folding import Folded
from botmux.language.lexicon.pronouns import ELLIPSIS, POSSESSIVES, PRONOUN
from botmux.services.kg.answering.answers import Answer
from botmux.services.kg.store.graph import Graph, RelationPath

_VERSION = b"1"


@dataclass(frozen=True, slots=True)
class Memory:
    """The state between turns. It holds names rather than ids, because the release may change in between."""

    subject: str = ""
    steps: tuple[tuple[str, bool], ...] = ()
    counted: bool = False
    discussed: tuple[str, ...] = ()

    @classmethod
    def of(cls, answer: Answer, graph: Graph) -> "Memory":
        steps = tuple((graph.relations[step >> 1].name, bool(step & 1)) for step in answer.path)
        return cls("" if answer.node is None else graph.names[answer.node], steps, answer.counted, answer.discussed)

    def dump(self) -> bytes:
        return _VERSION + json.dumps([self.subject, self.steps, self.counted, *self.discussed]).encode()

    @classmethod
    def load(cls, state: bytes) -> "Memory":
        """A state of another version is forgotten."""
        if state[:1] == _VERSION:
            with suppress(ValueError, TypeError):
                subject, steps, counted, *discussed = json.loads(state[1:])
                path = tuple((str(name), bool(back)) for name, back in steps)
                return cls(str(subject), path, bool(counted), tuple(map(str, discussed)))
        return cls()

    def path(self, relations: dict[str, int]) -> RelationPath:
        known = all(name in relations for name, _ in self.steps)
        return tuple(2 * relations[name] + back for name, back in self.steps) if known else ()


def bare(folded: str) -> str:
    return ELLIPSIS.sub(" ", folded)


def with_subject(text: str, subject: str) -> Folded:
    """The folded message with the subject spelled out: in place of its pronoun, or else in front."""
    text = bare(text).strip()
    if pronoun := PRONOUN.search(text):
        name = subject + "'s" * (pronoun[0] in POSSESSIVES)
        return Folded.of(text[: pronoun.start()] + name + text[pronoun.end() :])
    return Folded.of(f"{subject}, {text}" if text.isascii() else f"{subject}，{text}")
