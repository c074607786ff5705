"""What every kind of question comes to."""

from collections.abc import Sequence
from dataclasses import dataclass

from botmux.services.kg.store.graph import Route, Triple

# For a count, comparison or filter in which every word was accounted for. It is set, not fitted.
PARSED = 0.92


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    values: Sequence[str]
    triples: Sequence[Triple]
    confidence: float
    # The entity that it is about, and what was asked of it: a follow-up keeps one of the two.
    node: int | None = None
    route: Route = ()
    counted: bool = False
    # A message that gets just this answer.
    question: str = ""
    # Whether it is a list, and the message has a word besides that may narrow it down.
    narrowed: bool = False


@dataclass(frozen=True, slots=True)
class Result:
    """Best first. If it is ambiguous, the user is asked which of them is meant."""

    answers: Sequence[Answer] = ()
    ambiguous: bool = False

    @property
    def confidence(self) -> float:
        return self.answers[0].confidence if self.answers else 0.0
