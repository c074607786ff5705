"""Loads the router's part of a release: all that looks at a message before any bot does."""

from dataclasses import dataclass

from botmux.language.analysis import Analyzer
from botmux.language.correction import Corrector
from botmux.language.rewriting import Rewriter
from botmux.router.policy.classifier import Classifier
from botmux.router.policy.overlay import EditOverlay
from botmux.router.policy.rules import Rules
from botmux.runtime.bots import Part
from botmux.runtime.release.files import read_json


@dataclass(frozen=True)
class RouterModels:
    analyzer: Analyzer
    rules: Rules
    classifier: Classifier
    # Whether the FAQ has an entry for users who ask for a person, which is then the operator's way to hand over.
    faq_answers_for_person: bool
    live: EditOverlay

    @classmethod
    def load(cls, part: Part, live: EditOverlay) -> "RouterModels":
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
