"""A question-and-answer pair, as each of QnA Maker's formats holds it."""

from dataclasses import dataclass, field

from botmux.errors import Place


@dataclass(frozen=True)
class Prompt:
    text: str
    # The pair that it leads to: its id, or ? and its question.
    target: str
    context_only: bool = False


@dataclass
class Pair:
    place: Place
    questions: list[str]
    answer: str = ""
    id: str = ""
    source: str = ""
    metadata: list[tuple[str, str]] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    # It answers only after a prompt that leads to it.
    context_only: bool = False
