"""Finds the passages for a query."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from botmux.content.settings.reader import Feedback, RetrievalSettings
from botmux.runtime.release.files import Floats, read_array, read_json
from botmux.search.models.onnx_model import OnnxModel
from botmux.search.retrieval.postings import Postings
from botmux.search.retrieval.ranking import fuse, top
from botmux.services.reader.retrieval.feedback import MODELS
from botmux.services.reader.retrieval.passages import PassageFile
from botmux.services.reader.retrieval.rarity import Rarity
from botmux.services.reader.retrieval.terms import terms_of

Mask = NDArray[np.bool_]
_FUSED = 30


def _heaviest(terms: Sequence[str], weights: NDArray[np.floating], count: int) -> dict[str, float]:
    kept = top(weights.astype(np.float32), count, above=0)
    return dict(zip((terms[index] for index in kept), (weights[kept] / weights[kept].sum()).tolist(), strict=True))


class FeedbackPredictor:
    """Predicts the feedback model from the query alone. Trained by botmux.services.reader.building.relevance."""

    def __init__(self, folder: Path) -> None:
        self._model = OnnxModel(folder / "model.onnx")
        self._terms: list[str] = read_json(folder / "terms.json")
        self._ids = {term: index for index, term in enumerate(self._terms, 1)}

    def predict(self, terms: Sequence[str], count: int) -> dict[str, float]:
        ids = [self._ids[term] for term in terms if term in self._ids]
        if not ids:
            return {}
        logits = self._model.run(ids=np.array([ids], np.int64))[0][0]
        return _heaviest(self._terms, np.exp(logits - logits.max()), count)


class Searcher:
    """Reads what botmux.services.reader.building.index wrote with the same settings."""

    def __init__(self, folder: Path, settings: RetrievalSettings) -> None:
        self.settings = settings
        self.passages = PassageFile(folder / "passages")
        self._postings = Postings.load(folder / "postings")
        self.size = self._postings.size
        self._background = read_array(folder, "background")
        self._offsets = read_array(folder, "offsets") if settings.scoring == "likelihood" else None
        self._network = FeedbackPredictor(folder / "relevance") if settings.expansion == "neural" else None
        self.rarity = Rarity(self._postings)
        # The coverage check, the search and the evidence all score the same terms.
        self._cached_scores = lru_cache(4)(self._scores)
        self._dense = None
        if settings.dense:
            from botmux.search.retrieval.dense import DenseIndex  # FAISS is slow to import.

            self._dense = DenseIndex.load(folder / "dense.faiss")

    def scores(self, query: Mapping[str, float], allowed: Mask | None = None) -> Floats:
        """Minus infinity for a passage with none of the terms.

        With `likelihood` and weights of 1 this ranks by query likelihood, and with any others by KL divergence.
        """
        scores = self._cached_scores(tuple(query), tuple(query.values()))
        return scores if allowed is None else np.where(allowed, scores, np.float32(-np.inf))

    def _scores(self, terms: tuple[str, ...], weights: tuple[float, ...]) -> Floats:
        scores = self._postings.scores(terms, None if set(weights) == {1} else weights)
        missed = scores <= 0
        if self._offsets is not None:
            known = (weight for term, weight in zip(terms, weights, strict=True) if term in self._postings.terms)
            scores += self._offsets * sum(known)
        scores[missed] = -np.inf
        return scores

    def first(self, terms: Sequence[str], count: int) -> list[int]:
        """The best passages for the terms as they are."""
        return list(top(self.scores(dict.fromkeys(terms, 1.0)), count).tolist())

    def model_of(self, passages: Sequence[int], scores: Floats, method: Feedback) -> dict[str, float]:
        """The heaviest terms of a feedback model of these passages."""
        counted = [Counter(terms_of(self.passages[index].whole)) for index in passages]
        terms = list(dict.fromkeys(term for counts in counted for term in counts))
        if not terms:
            return {}
        matrix = np.array([[counts.get(term, 0) for term in terms] for counts in counted], np.float64)
        background = self._background[[self._postings.terms[term] for term in terms]]
        model = MODELS[method](matrix, scores.astype(np.float64), background)
        return _heaviest(terms, model, self.settings.expansion_terms)

    def feedback(self, terms: Sequence[str], method: Feedback, allowed: Mask | None = None) -> dict[str, float]:
        scores = self.scores(dict.fromkeys(terms, 1.0), allowed)
        first = top(scores, self.settings.feedback_passages)
        return self.model_of(first.tolist(), scores[first], method)

    def _expanded(self, terms: Sequence[str], allowed: Mask | None) -> dict[str, float]:
        query, added = dict.fromkeys(terms, 1.0), {}
        if self._network:
            added = self._network.predict(terms, self.settings.expansion_terms)
        elif self.settings.expansion != "none" and self.settings.expansion != "neural":
            added = self.feedback(terms, self.settings.expansion, allowed)
        scale = len(query) * self.settings.expansion_weight / (1 - self.settings.expansion_weight)
        for term, weight in added.items():
            query[term] = query.get(term, 0.0) + scale * weight
        return query

    def search(
        self, terms: Sequence[str], count: int, allowed: Mask | None = None, vector: Floats | None = None
    ) -> list[int]:
        """The best passages, best first. `vector` is the query's, for dense retrieval."""
        scores = self.scores(self._expanded(terms, allowed), allowed)
        if self._dense is None or vector is None:
            return list(top(scores, count).tolist())
        depth = max(count, _FUSED)
        return fuse(top(scores, depth).tolist(), self._dense.search(vector, depth, allowed)[0].tolist())[:count]
