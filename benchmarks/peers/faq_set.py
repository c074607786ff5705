"""The data that every system is given."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

from measuring.product import sample_cases

from botmux.admin.evaluation.cases import LabelledCase
from botmux.content.entries import read_entries
from botmux.content.files.folder import BotFolder
from botmux.content.out_of_scope import read_out_of_scope
from botmux.errors import BotmuxError

Questions = dict[str, list[str]]
# A message, and its entry if it has one.
Labelled = tuple[str, str | None]
_MOST_TO_CALIBRATE = 500


@dataclass(frozen=True)
class FaqSet:
    """A folder with bot/faq.csv and test.jsonl, and perhaps bot/out_of_scope.txt and dev.jsonl."""

    folder: Path
    questions: Questions
    out_of_scope: list[str]
    cases: list[LabelledCase]

    @classmethod
    def read(cls, folder: Path, most_cases: int | None) -> "FaqSet":
        content = BotFolder(folder / "bot", lambda line: None)
        entries = read_entries(content, "faq", one_answer=True)
        cases = sample_cases(folder / "test.jsonl", most_cases)
        if not entries or any(case.answerable and not case.id for case in cases):
            raise BotmuxError(f"{folder} is not a FAQ whose cases name its entries.")
        return cls(folder, {entry.id: list(entry.questions) for entry in entries}, read_out_of_scope(content), cases)

    @property
    def messages(self) -> list[str]:
        return [case.text for case in self.cases]

    @property
    def texts(self) -> list[str]:
        return [text for texts in self.questions.values() for text in texts]

    def calibration(self) -> tuple[Questions, list[Labelled]]:
        """Questions to index, and labelled messages that are not among them. No test case is used."""
        if (dev := self.folder / "dev.jsonl").exists():
            return self.questions, [(case.text, case.id) for case in sample_cases(dev, _MOST_TO_CALIBRATE)]
        chance = random.Random(0)
        unknown = chance.sample(sorted(self.questions), 0 if self.out_of_scope else math.ceil(len(self.questions) / 10))
        kept: Questions = {}
        held: list[Labelled] = [(text, None) for text in self.out_of_scope]
        for name, texts in self.questions.items():
            shuffled, cut = chance.sample(texts, len(texts)), (len(texts) + 3) // 5
            held += [(text, None if name in unknown else name) for text in shuffled[:cut]]
            if name not in unknown:
                kept[name] = shuffled[cut:]
        return kept, chance.sample(held, min(len(held), _MOST_TO_CALIBRATE))
