"""What the FAQ benchmarks share: a pack's entries and development cases, and a place to build in."""

from dataclasses import dataclass
from pathlib import Path

from botmux.admin.evaluation.cases import read_cases
from botmux.building.context import BuildContext
from botmux.building.training.model_cache import exported
from botmux.building.vectors import VectorCache
from botmux.content.entries import SheetEntry, read_entries
from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, Settings
from botmux.content.settings.matching import MatchingSettings
from botmux.language.detection import languages_of
from botmux.language.rewriting import Rewriter
from botmux.search.models.encoder import Encoder


@dataclass(frozen=True)
class Pack:
    """A folder with bot/faq.csv and dev.jsonl. Only the answerable cases are kept."""

    entries: list[SheetEntry]
    messages: list[str]
    wanted: list[int]

    @classmethod
    def read(cls, folder: Path, most: int) -> "Pack":
        entries = read_entries(BotFolder(folder / "bot", lambda line: None), "faq")
        numbers = {entry.id: number for number, entry in enumerate(entries)}
        cases = [(case.text, numbers[case.id]) for case in read_cases(folder / "dev.jsonl") if case.id][:most]
        return cls(entries, [text for text, _ in cases], [wanted for _, wanted in cases])

    @property
    def questions(self) -> list[list[str]]:
        return [list(entry.questions) for entry in self.entries]

    @property
    def ids(self) -> list[str]:
        return [entry.id for entry in self.entries]

    def context(self, out: Path, cache: Path, matching: MatchingSettings) -> BuildContext:
        languages = languages_of(text for questions in self.questions for text in questions)
        model = MULTILINGUAL_ENCODER if "zh" in languages else ENGLISH_ENCODER
        encoder, settings = (
            Encoder(exported("encoder", model, out, print)),
            Settings(languages=languages, encoder=model, matching=matching),
        )
        return BuildContext(
            out, settings, encoder, VectorCache(cache, encoder, print), Rewriter({}), tuple, lambda line: None, out
        )
