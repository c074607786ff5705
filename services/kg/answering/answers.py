"""The graph's answer types."""

from collections.abc import Sequence
from dataclasses import dataclass

from botmux.services.kg.store.graph import RelationPath, Triple

# The fixed confidence of a count, comparison or filter whose parse consumed every word.
PARSED = 0.92


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    values: Sequence[str]
    triples: Sequence[Triple]
    confidence: float
    # The entity that it is about, and what was asked of it: a follow-up keeps one of the two.
    node: int | None = None
    path: RelationPath = ()
    counted: bool = False
    # A question that yields exactly this answer, shown when it is offered as a choice.
    question: str = ""
    # Whether it is a list that an unexplained word of the message may be meant to filter.
    narrowed: bool = False


@dataclass(frozen=True, slots=True)
class Answers:
    """Best first. If it is ambiguous, the user is asked which of them is meant."""

    answers: Sequence[Answer] = ()
    ambiguous: bool = False

    @property
    def confidence(self) -> float:
        return self.answers[0].confidence if self.answers else 0.0
