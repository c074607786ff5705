"""The graph's answer types."""

from collections.abc import Sequence
from dataclasses import dataclass

from botmux.services.kg.store.graph import RelationPath, Triple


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
    # Whether it is a count, filter, comparison or verdict, and not the value at the end of a path.
    computed: bool = False
    # Whether the graph knows of something against it that one fact does not show: the message names a variant of
    # the entity, more likely asks for a fact that is missing, or has a subject that only a cue word ties to it.
    contested: bool = False
    # Whether the message only resembles the entity's name.
    loosely_named: bool = False
    # The entities that "them" would now mean, the latest first.
    discussed: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Answers:
    """Best first. If it is ambiguous, the user is asked which of them is meant."""

    answers: Sequence[Answer] = ()
    ambiguous: bool = False

    @property
    def confidence(self) -> float:
        """That the first answer is right, or if it is ambiguous, that one of them is."""
        if self.ambiguous:
            return min(1.0, sum(answer.confidence for answer in self.answers))
        return self.answers[0].confidence if self.answers else 0.0
