"""What the comparison needs of a system, and botmux as one."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from measuring import product
from measuring.load import Load
from measuring.processes import Cost
from measuring.quality import StrictResult
from measuring.report import progress

from botmux.admin.evaluation.results import CaseResult
from botmux.building.training.model_cache import exported

from .pack import Pack


@dataclass(frozen=True)
class Trial:
    name: str
    load: Load
    # Whether its replies say which item came first, for every case.
    judged: bool = True
    # A peer can only return a whole section or cell, so it is not held to a short reply.
    result: type[CaseResult] = CaseResult


class System(Protocol):
    def takes(self, data: Pack) -> bool: ...

    def build(self, data: Pack, work: Path) -> Cost: ...

    def trials(self, data: Pack, work: Path) -> Iterator[Trial]:
        """Serves what `build` left in `work`, and sends it the cases."""


class Botmux:
    def takes(self, data: Pack) -> bool:
        return True

    def build(self, data: Pack, work: Path) -> Cost:
        # Exporting models is no part of anyone's build time.
        exported("encoder", data.encoder, data.folder / "bot", progress)
        exported("verifier", f"support-verifier-{data.language}", Path(), progress)
        product.copy_content(data.folder / "bot", work / "bot")
        return product.build(work / "bot")

    def trials(self, data: Pack, work: Path) -> Iterator[Trial]:
        yield Trial("botmux", product.served(work / "bot", data.messages), result=StrictResult)
