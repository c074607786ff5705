"""What was learned from the operator's example questions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, read_array, read_json, write_arrays, write_json
from botmux.services.kg.parsing.question import Question
from botmux.services.kg.store.graph import Route


def grams(question: Question) -> list[str]:
    """Runs of up to three tokens, and each word with the side of the entity that it is on."""
    tokens = ["^", *question.tokens, "$"]
    runs = [" ".join(tokens[at : at + size]) for size in (1, 2, 3) for at in range(len(tokens) - size + 1)]
    return runs + [("<" if at < question.place else ">") + word for at, word in enumerate(question.words)]


@dataclass(frozen=True)
class Scorer:
    """Embeds a question beside the routes of the graph. Trained by building.phrasing."""

    routes: Sequence[Route]
    terms: Mapping[str, int]
    term_vectors: Floats
    projection: Floats
    route_vectors: Floats

    @cached_property
    def rows(self) -> dict[Route, int]:
        return {route: row for row, route in enumerate(self.routes)}

    def log_chances(self, question: Question) -> Floats:
        """Of each route."""
        rows = [self.terms[gram] for gram in grams(question) if gram in self.terms]
        vector = self.term_vectors[rows].sum(0) / max(1, len(rows)) ** 0.5 + self.projection @ question.vector
        scores = self.route_vectors @ vector
        scores -= scores.max()
        chances: Floats = scores - np.log(np.exp(scores).sum())
        return chances


@dataclass(frozen=True)
class Phrasing:
    # The telling words of each route's examples. One example is enough to teach a phrasing this way.
    taught: Mapping[Route, Sequence[frozenset[str]]] = field(default_factory=dict)
    # Words that many questions use whatever they ask, such as "film" in a graph of films.
    familiar: Collection[str] = frozenset()
    # Only where there are enough examples to train it.
    scorer: Scorer | None = None

    @cached_property
    def words(self) -> dict[Route, frozenset[str]]:
        return {route: frozenset().union(*examples) for route, examples in self.taught.items()}

    @cached_property
    def long_routes(self) -> dict[int, list[Route]]:
        """The taught routes of several hops, by their first step."""
        found: dict[int, list[Route]] = {}
        for route in self.taught:
            if len(route) > 1:
                found.setdefault(route[0], []).append(route)
        return found

    def echo(self, route: Route, signature: frozenset[str]) -> float:
        """How like a question the nearest example of the route is, from 0 to 1."""
        examples = self.taught.get(route, ())
        return max((len(signature & words) / len(signature | words) for words in examples if words), default=0.0)

    def save(self, folder: Path) -> None:
        about: dict[str, object] = {
            "taught": [(route, [sorted(words) for words in examples]) for route, examples in self.taught.items()],
            "familiar": sorted(self.familiar),
        }
        if scorer := self.scorer:
            about |= {"routes": scorer.routes, "terms": list(scorer.terms)}
            write_arrays(folder, terms=scorer.term_vectors, projection=scorer.projection, routes=scorer.route_vectors)
        write_json(folder / "phrasing.json", about)

    @classmethod
    def load(cls, folder: Path) -> "Phrasing":
        about = read_json(folder / "phrasing.json")
        scorer = None
        if "terms" in about:
            terms = {term: row for row, term in enumerate(about["terms"])}
            arrays = (read_array(folder, name) for name in ("terms", "projection", "routes"))
            scorer = Scorer([tuple(route) for route in about["routes"]], terms, *arrays)
        taught = {tuple(route): [frozenset(words) for words in examples] for route, examples in about["taught"]}
        return cls(taught, frozenset(about["familiar"]), scorer)
