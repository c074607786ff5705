"""Loads the router's part of a release: all that looks at a message before any bot does."""

from dataclasses import dataclass

from botmux.bots import Part
from botmux.release.files import read_json
from botmux.router.classifier import Classifier
from botmux.router.live import Live
from botmux.router.rules import Rules
from botmux.text.analysis import Analyzer
from botmux.text.correction import Corrector
from botmux.text.rewriting import Rewriter


@dataclass(frozen=True)
class Front:
    analyzer: Analyzer
    rules: Rules
    classifier: Classifier
    # Whether the FAQ has an entry for users who ask for a person, which is then the operator's way to hand over.
    faq_answers_for_person: bool
    live: Live

    @classmethod
    def load(cls, part: Part, live: Live) -> "Front":
        settings, stored = part.settings, read_json(part.folder / "router.json")
        correct = (
            live.sparing(Corrector(part.folder / "corrector").correct) if settings.matching.correct_typos else None
        )
        analyzer = Analyzer(settings.languages, Rewriter(settings.synonyms), correct)
        if "zh" in settings.languages:
            analyzer.analyse("三十个")  # Loads the dictionaries before the first turn needs them.
        rules = Rules(settings.router.rules, stored["spellings"])
        return cls(
            analyzer,
            rules,
            Classifier(part.folder, part.encoder, settings.languages),
            stored["faq_answers_for_person"],
            live,
        )
