"""The router's part of a release: the analyser, the rules, the classifier and the verifier."""

from collections.abc import Mapping

from botmux.language.analysis import Analyzer
from botmux.language.correction import Corrector
from botmux.language.rewriting import Rewriter
from botmux.messages import Lazy
from botmux.router.handoff.escalation import Escalation
from botmux.router.policy.classifier import Classifier
from botmux.router.policy.overlay import EditOverlay
from botmux.router.policy.rules import Rules, Ruling
from botmux.router.policy.verifier import Verifier
from botmux.router.policy.wordings import Wordings
from botmux.runtime.bots import Part, Trace
from botmux.runtime.release.files import read_array, read_json
from botmux.v1.bot_pb2 import Analysis


class RouterModels:
    def __init__(self, part: Part, overlay: EditOverlay) -> None:
        settings, stored = part.settings, read_json(part.folder / "router.json")
        correct = (
            overlay.sparing(Corrector(part.folder / "corrector").correct) if settings.matching.correct_typos else None
        )
        self.analyzer = Analyzer(settings.languages, Rewriter(settings.synonyms), correct)
        if "zh" in settings.languages:
            self.analyzer.analyse("三十个")  # Loads the dictionaries before the first turn needs them.
        self.encoder, self.overlay = part.encoder, overlay
        self.rules = Rules(settings.router.rules, stored["spellings"])
        self.classifier = Classifier(part.folder, part.encoder, settings.languages)
        self.verifier = Verifier(part.folder / "verifier", settings)
        self.wordings = Wordings(folder, part.encoder) if (folder := part.folder / "wordings").exists() else None
        if settings.router.fallback:
            self.out_of_scope = read_array(part.folder, "out_of_scope")
        self.escalation = Escalation(part.folder / "escalation")
        self._built_entry_for_person: bool = stored["faq_answers_for_person"]

    @property
    def faq_answers_for_person(self) -> bool:
        """Whether the FAQ has an entry for users who ask for a person, which then replaces the hand-off."""
        return self._built_entry_for_person or self.overlay.added.answers_for_person

    def analyse(self, text: str, last_language: str, trace: Trace) -> Analysis:
        analysis = self.analyzer.analyse(text, last_language)
        trace.step(
            "analyse",
            Lazy("read as: {query}", query=analysis.query) if analysis.query != analysis.folded else Lazy("unchanged"),
        )
        return analysis

    def rule(self, analysis: Analysis, metadata: Mapping[str, str], trace: Trace) -> Ruling:
        ruling = self.rules.apply(analysis.folded, metadata)
        if trace.wanted and ruling != Ruling():
            trace.step("rules", ruling)
        return ruling
