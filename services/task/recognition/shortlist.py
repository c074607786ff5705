"""Finds the tasks that a message may ask for: by the classifier if it is sure, else by it and the matcher together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from botmux.language.folding import fold
from botmux.language.terms import content_terms
from botmux.language.words import word_splitter
from botmux.messages import Lazy
from botmux.runtime.bots import Trace
from botmux.runtime.release.files import Floats
from botmux.search.matching.judge import Match, ranked, softmax
from botmux.search.matching.matcher import Matcher
from botmux.search.models.encoder import Encoder
from botmux.services.task.classifying.classifier import IntentClassifier
from botmux.services.task.classifying.head import MARGIN_TO_LOGIT, Prediction
from botmux.services.task.recognition.resources import LexicalResources
from botmux.v1.bot_pb2 import Analysis, Evidence

_SHOWN, _WELL_KNOWN = 3, 40
# The matcher's weight in a product of experts. The classifier, with 1, is better at telling tasks apart.
_MATCHER_SAY = 0.5
_LEAST_SHARE = 0.03
# The encoder is not run for a message that both the matcher and the quick head give less than this.
_NEGLIGIBLE = 0.1
# Early exit: above this probability from the full head, the matcher seldom has a better choice.
_CLEAR_SHARE = 0.6


def _ranked(logits: Floats, any_task: float) -> list[Match]:
    shares = softmax(logits).tolist()
    return ranked(list(range(len(shares))), shares, any_task * max(shares))


def _together(matches: Sequence[Match], prediction: Prediction, trust: float) -> list[Match]:
    """Combines both models, separately for P(any task) and P(task | any task)."""
    logits = MARGIN_TO_LOGIT * np.array(prediction.margins, np.float32)
    by_matcher = np.zeros_like(logits)
    by_matcher[[match.entry for match in matches]] = [match.confidence for match in matches]
    total = float(by_matcher.sum()) + 1e-9
    logits += _MATCHER_SAY * np.log(by_matcher / total + _LEAST_SHARE)
    return _ranked(logits, trust * prediction.any_task + (1 - trust) * min(total, 1))


class Shortlist:
    def __init__(self, folder: Path, encoder: Encoder, resources: LexicalResources, languages: Sequence[str]) -> None:
        self._split = word_splitter(languages)
        self._matcher, self._encoder = Matcher(folder / "matcher", encoder), encoder
        self._classifier = (
            IntentClassifier(folder / "classifier", resources) if (folder / "classifier").exists() else None
        )

    async def match(self, analysis: Analysis, trace: Trace) -> list[Match]:
        classifier = self._classifier
        inputs = classifier and not self._matcher.exactly(analysis.query, None) and classifier.read(analysis)
        if not classifier or not inputs:
            return (await self._matcher.match(analysis, trace)).matches
        prediction = classifier.quickly(inputs)
        task, confidence = prediction.task, prediction.any_task * prediction.share
        sure = prediction.settles(classifier.sure_from) and not classifier.overlooks(analysis.query, task)
        if trace.wanted:
            trace.step(
                "wording",
                Lazy(
                    "{result}: the classifier is {confidence:.3f} sure",
                    result=Lazy("stopped") if sure else Lazy("went on"),
                    confidence=confidence,
                ),
            )
        if sure:
            return [Match(task, confidence)]
        if classifier.may_stop:
            prediction = classifier.fully(inputs, await self._encoder.vector(analysis))
            trace.step("encode")
            if prediction.settles(_CLEAR_SHARE) and not classifier.overlooks(analysis.query, prediction.task):
                logits = MARGIN_TO_LOGIT * np.array(prediction.margins, np.float32)
                return _ranked(logits, prediction.any_task)
        if not (matches := (await self._matcher.match(analysis, trace)).matches):
            return []
        agreed = matches[0].entry == task or max(matches[0].confidence, prediction.any_task) < _NEGLIGIBLE
        if not agreed or self._encoder.known(analysis) is not None:
            prediction = classifier.fully(inputs, await self._encoder.vector(analysis))
        together = _together(matches, prediction, classifier.trust)
        return matches if classifier.overlooks(analysis.query, together[0].entry) else together

    def evidence(self, task: int, title: str, analysis: Analysis) -> Evidence:
        """A task is shown to the verifier by its title and a few of its examples, always the same ones."""
        index, vector = self._matcher.index, self._matcher.encoder.known(analysis)
        if any(match.entry == task for match in self._matcher.exactly(analysis.query, None)):
            return Evidence(stored=True)
        # The classifier was sure enough to spare the encoder, or knows the task better than three examples can show.
        if vector is None or index.sizes[task] >= _WELL_KNOWN:
            return Evidence()
        examples, (cosine, nearest) = index.written(task), index.nearest(task, vector) or (0, "")
        terms = set(content_terms(analysis.words))
        known = set(content_terms(self._split(f"{fold(title)} {nearest}")))
        features = {
            "cosine": cosine,
            "coverage": len(terms & known) / max(len(terms), 1),
            "brevity": 1 / max(len(terms), 1),
        }
        shown = "; ".join(examples[:: max(1, len(examples) // _SHOWN)][:_SHOWN])
        return Evidence(title=title, body=shown, features=features, trust=self._matcher.trust(task))
