"""What was learned from the operator's example questions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, read_array, read_json, write_arrays, write_json
from botmux.services.kg.parsing.question import ParsedQuestion
from botmux.services.kg.store.graph import RelationPath


def grams(question: ParsedQuestion) -> list[str]:
    """Runs of up to three tokens, and each word with the side of the entity that it is on."""
    tokens = ["^", *question.tokens, "$"]
    runs = [" ".join(tokens[at : at + size]) for size in (1, 2, 3) for at in range(len(tokens) - size + 1)]
    return runs + [("<" if at < question.place else ">") + word for at, word in enumerate(question.words)]


@dataclass(frozen=True)
class PathScorer:
    """A dual encoder of questions and relation paths. Trained by building.phrasing."""

    paths: Sequence[RelationPath]
    terms: Mapping[str, int]
    term_vectors: Floats
    projection: Floats
    path_vectors: Floats

    @cached_property
    def rows(self) -> dict[RelationPath, int]:
        return {path: row for row, path in enumerate(self.paths)}

    def log_probabilities(self, question: ParsedQuestion) -> Floats:
        """The log-softmax over paths."""
        rows = [self.terms[gram] for gram in grams(question) if gram in self.terms]
        vector = self.term_vectors[rows].sum(0) / max(1, len(rows)) ** 0.5 + self.projection @ question.vector
        scores = self.path_vectors @ vector
        scores -= scores.max()
        probabilities: Floats = scores - np.log(np.exp(scores).sum())
        return probabilities


@dataclass(frozen=True)
class Phrasing:
    # The content words of each path's examples, for nearest-neighbour matching. One example is enough.
    taught: Mapping[RelationPath, Sequence[frozenset[str]]] = field(default_factory=dict)
    # The domain's stop words, such as "film" in a graph of films.
    familiar: Collection[str] = frozenset()
    # Only where there are enough examples to train it.
    scorer: PathScorer | None = None

    @cached_property
    def words(self) -> dict[RelationPath, frozenset[str]]:
        return {path: frozenset().union(*examples) for path, examples in self.taught.items()}

    @cached_property
    def long_paths(self) -> dict[int, list[RelationPath]]:
        """The taught paths of several hops, by their first step."""
        found: dict[int, list[RelationPath]] = {}
        for path in self.taught:
            if len(path) > 1:
                found.setdefault(path[0], []).append(path)
        return found

    def echo(self, path: RelationPath, signature: frozenset[str]) -> float:
        """The Jaccard similarity between a question and the path's nearest example."""
        examples = self.taught.get(path, ())
        return max((len(signature & words) / len(signature | words) for words in examples if words), default=0.0)

    def save(self, folder: Path) -> None:
        about: dict[str, object] = {
            "taught": [(path, [sorted(words) for words in examples]) for path, examples in self.taught.items()],
            "familiar": sorted(self.familiar),
        }
        if scorer := self.scorer:
            about |= {"routes": scorer.paths, "terms": list(scorer.terms)}
            write_arrays(folder, terms=scorer.term_vectors, projection=scorer.projection, routes=scorer.path_vectors)
        write_json(folder / "phrasing.json", about)

    @classmethod
    def load(cls, folder: Path) -> "Phrasing":
        about = read_json(folder / "phrasing.json")
        scorer = None
        if "terms" in about:
            terms = {term: row for row, term in enumerate(about["terms"])}
            arrays = (read_array(folder, name) for name in ("terms", "projection", "routes"))
            scorer = PathScorer([tuple(path) for path in about["routes"]], terms, *arrays)
        taught = {tuple(path): [frozenset(words) for words in examples] for path, examples in about["taught"]}
        return cls(taught, frozenset(about["familiar"]), scorer)
