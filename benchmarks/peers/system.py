"""What the comparison needs of a system, and botmux as one."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from measuring import product
from measuring.load import Load
from measuring.processes import Cost

from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED, Candidate
from botmux.v1.router_pb2 import AskResponse

from .faq_set import FaqSet


@dataclass(frozen=True)
class Trial:
    name: str
    load: Load
    # Whether its replies say which entry came first, for every case.
    judged: bool = True


class System(Protocol):
    def build(self, data: FaqSet, work: Path) -> Cost: ...

    def trials(self, data: FaqSet, work: Path) -> Iterator[Trial]:
        """Serves what `build` left in `work`, and sends it the cases."""


def reply(entry: str | None, confidence: float, answered: bool) -> AskResponse:
    """A peer's reply in botmux's terms, so that one piece of code judges them all."""
    candidates = [Candidate(bot="faq", id=entry, confidence=confidence)] if entry else []
    return AskResponse(outcome=OUTCOME_ANSWERED if entry and answered else OUTCOME_DECLINED, candidates=candidates)


class Botmux:
    def build(self, data: FaqSet, work: Path) -> Cost:
        product.default_encoder(data.texts)  # Exporting it is no part of anyone's build time.
        product.copy_content(data.folder / "bot", work / "bot")
        return product.build(work / "bot")

    def trials(self, data: FaqSet, work: Path) -> Iterator[Trial]:
        yield Trial("botmux", product.served(work / "bot", data.messages))
