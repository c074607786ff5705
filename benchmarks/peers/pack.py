"""The data that every system is given."""

import math
import random
from dataclasses import dataclass, replace
from pathlib import Path

from measuring.product import sample_cases

from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.results import CaseResult
from botmux.building.reading import completed, read_folder
from botmux.building.training.model_cache import TUNED
from botmux.content.files.folder import BotFolder
from botmux.language.detection import Language
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED
from botmux.v1.router_pb2 import AskResponse

from .items import Item, items_of
from .thresholds import Labelled


@dataclass(frozen=True)
class Pack:
    """A folder with bot/ and test.jsonl, and perhaps dev.jsonl."""

    folder: Path
    # By names that any peer accepts. An entry's own id could hold a slash, or be one that Rasa keeps for itself.
    items: dict[str, Item]
    out_of_scope: list[str]
    cases: list[LabelledCase]
    language: Language
    # The one that botmux takes for this content.
    encoder: str

    @classmethod
    def read(cls, folder: Path, most_cases: int | None) -> "Pack":
        read = read_folder(BotFolder(folder / "bot", lambda line: None), tuple)
        settings = completed(read.settings, read.sources)
        found = (item for source in read.sources.values() for item in items_of(source.content))
        items = {f"item_{number}": item for number, item in enumerate(found)}
        cases = sample_cases(folder / "test.jsonl", most_cases)
        return cls(folder, items, read.out_of_scope, cases, settings.model_language, settings.encoder)

    @property
    def messages(self) -> list[str]:
        return [case.text for case in self.cases]

    @property
    def stock_encoder(self) -> str:
        return TUNED.get(self.encoder, self.encoder)

    def reply(self, item: str | None, confidence: float, answered: bool) -> AskResponse:
        """A peer's reply in botmux's terms, so that one piece of code judges them all."""
        if item is None:
            return AskResponse(outcome=OUTCOME_DECLINED)
        outcome = OUTCOME_ANSWERED if answered else OUTCOME_DECLINED
        reply = AskResponse(outcome=outcome, candidates=[self.items[item].candidate])
        reply.candidates[0].confidence = confidence
        return reply

    def dev_cases(self, most: int) -> list[Labelled]:
        path = self.folder / "dev.jsonl"
        judges = [CaseResult(case, AskResponse()) for case in sample_cases(path, most)] if path.exists() else []
        return [
            Labelled(judge.case.text, [name for name, item in self.items.items() if judge.is_right(item.candidate)])
            for judge in judges
        ]

    def calibration(self, most: int) -> tuple[dict[str, Item], list[Labelled]]:
        """Items to index, and labelled messages that are not among their questions. No test case is used."""
        if dev := self.dev_cases(most):
            return self.items, dev
        chance, kept = random.Random(0), dict(self.items)
        held = [Labelled(text, []) for text in self.out_of_scope]
        # A cell's text repeats its question.
        names = [name for name, item in kept.items() if item.questions and item.candidate.bot != "kg"]
        chance.shuffle(names)
        unknown = 0 if self.out_of_scope else math.ceil(len(names) / 10)
        for place, name in enumerate(names):
            item = kept.pop(name)
            questions, cut = chance.sample(item.questions, len(item.questions)), (len(item.questions) + 3) // 5
            if place < unknown:
                held += [Labelled(text, []) for text in questions[: max(cut, 1)]]
                continue
            # Every third item with a single question must be found by its answer.
            cut = cut or int(place % 3 == 0 and bool(item.text))
            held += [Labelled(text, [name]) for text in questions[:cut]]
            kept[name] = replace(item, questions=tuple(questions[cut:])) if cut else item
        return kept, chance.sample(held, min(len(held), most))
