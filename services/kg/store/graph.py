"""The facts, in an Oxigraph store. They are looked up by number and never by query text."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Quad, Store

from botmux.runtime.release.files import read_array, read_json
from botmux.search.models.workers import spend

# A step is a directed relation: 2 * relation from subject to object, and 2 * relation + 1 for the inverse.
RelationPath = tuple[int, ...]
Triple = tuple[int, int, int]

MAX_HOPS = 3
MAX_VALUES = 2000
MAX_PASSED = 2000
_MANY_SUBJECTS = 500
# Starting a look-up costs as much as reading this many facts.
_SEEK = 5
_GRAPH = DefaultGraph()


def node_term(node: int) -> BlankNode:
    """Oxigraph keeps a short blank node's label inside its index, so reading one takes no second look-up."""
    return BlankNode(f"n{node}")


def relation_term(relation: int) -> NamedNode:
    return NamedNode(f"r:{relation}")


def triple_of(node: int, step: int, other: int) -> Triple:
    return (other, step >> 1, node) if step & 1 else (node, step >> 1, other)


class Strings:
    """A memory-mapped list of strings."""

    def __init__(self, folder: Path, name: str) -> None:
        self._bytes = read_array(folder, f"{name}_bytes").data
        self._starts = read_array(folder, f"{name}_starts").data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int) -> str:
        return str(self._bytes[self._starts[index] : self._starts[index + 1]], "utf-8")


@dataclass(frozen=True, slots=True)
class Relation:
    name: str
    facts: int
    # Whether some subject has several values.
    many: bool
    # Whether many of its values have facts of their own.
    leads_on: bool
    # Its values that mean yes, if they all mean yes or no.
    yes: Sequence[int] | None
    # What its values measure, if they are quantities.
    dimensions: Sequence[str]
    # 0 if its values are not money, 1 for such money as a deposit, and more for a likelier main price.
    price: int


@dataclass(frozen=True, slots=True)
class Sheet:
    # What its rows are called, folded: the first header and the file's name.
    nouns: list[str]
    rows: list[int]
    relations: list[int]


def main_price(relations: Sequence[Relation], among: Iterable[int]) -> int | None:
    """What "how much is it" and "the cheapest" are about. Of equals, it is the first column."""
    prices = [relation for relation in sorted(among) if relations[relation].price > 1]
    return max(prices, key=lambda relation: relations[relation].price, default=None)


@dataclass(frozen=True)
class Traversal:
    """Where a path leads. Each layer maps a node to the one before it."""

    path: RelationPath
    layers: list[dict[int, int]]
    # May be more than there are ends, which stop at MAX_VALUES.
    total: int

    @property
    def ends(self) -> list[int]:
        return list(self.layers[-1])

    def triples(self, ends: Iterable[int]) -> list[Triple]:
        """One chain of facts for each of these ends."""
        found: list[Triple] = []
        for node in ends:
            chain = []
            for step, layer in zip(reversed(self.path), reversed(self.layers), strict=True):
                chain.append(triple_of(layer[node], step, node))
                node = layer[node]
            found += reversed(chain)
        return list(dict.fromkeys(found))


class Graph:
    def __init__(self, folder: Path) -> None:
        self.names = Strings(folder, "names")
        about = read_json(folder / "graph.json")
        self.relations = [Relation(**relation) for relation in about["relations"]]
        self.sheets = [Sheet(**sheet) for sheet in about["sheets"]]
        self.subject_count: int = about["subjects"]
        # In a large graph nearly every common word matches some name, so linking is stricter.
        self.is_large = self.subject_count > _MANY_SUBJECTS
        self._terms = [relation_term(number) for number in range(len(self.relations))]
        self._store = Store.read_only(str(folder / "store"))
        # The store cannot list a node's relations without reading all its facts, and a hub has very many.
        self._starts, self._steps, self._counts = (
            read_array(folder, name).data for name in ("step_starts", "steps", "step_counts")
        )

    def steps(self, node: int) -> dict[int, int]:
        """The steps that can be taken from a node, and to how many nodes each leads."""
        span = slice(self._starts[node], self._starts[node + 1])
        return dict(zip(self._steps[span], self._counts[span], strict=True))

    def count(self, node: int, step: int) -> int:
        end = self._starts[node + 1]
        at = bisect_left(self._steps, step, self._starts[node], end)
        return self._counts[at] if at < end and self._steps[at] == step else 0

    def is_subject(self, node: int) -> bool:
        return any(not step & 1 for step in self._steps[self._starts[node] : self._starts[node + 1]])

    def neighbours(self, node: int, step: int, limit: int = MAX_VALUES) -> list[int]:
        """In the order in which the content first names them."""
        # With an exact limit, the store need not read past the last fact.
        limit = min(limit, self.count(node, step))
        spend(_SEEK + limit)
        term, relation = node_term(node), self._terms[step >> 1]
        subject, value = (None, term) if step & 1 else (term, None)
        quads = islice(self._store.quads_for_pattern(subject, relation, value, _GRAPH), limit)
        ends = [quad.subject for quad in quads] if step & 1 else [quad.object for quad in quads]
        return sorted(int(end.value[1:]) for end in ends)  # type: ignore[union-attr]

    def subjects_of(self, relation: int, limit: int) -> set[int]:
        """Those of the relation's first `limit` facts."""
        spend(min(limit, self.relations[relation].facts))
        quads = islice(self._store.quads_for_pattern(None, self._terms[relation], None, _GRAPH), limit)
        return {int(quad.subject.value[1:]) for quad in quads}  # type: ignore[union-attr]

    def holds(self, triple: Triple) -> bool:
        return Quad(node_term(triple[0]), self._terms[triple[1]], node_term(triple[2])) in self._store

    def walk(self, start: int, path: RelationPath) -> Traversal | None:
        """None if the path leads nowhere, or through more than MAX_PASSED nodes.

        It never returns to its start: "the films that share a director with X" do not include X.
        """
        layers: list[dict[int, int]] = []
        here = [start]
        for step in path:
            counts = {node: count for node in here if (count := self.count(node, step))}
            if len(path) > 1 and sum(counts.values()) > (MAX_PASSED if len(layers) < len(path) - 1 else 5 * MAX_PASSED):
                return None
            limit = MAX_VALUES if len(path) == 1 else 5 * MAX_PASSED
            layer: dict[int, int] = {}
            for node in counts:
                for other in self.neighbours(node, step, limit):
                    layer.setdefault(other, node)
            if layers:
                layer.pop(start, None)
            if not layer:
                return None
            layers.append(layer)
            here = list(layer)
        total = counts[start] if len(path) == 1 else len(here)
        return Traversal(path, [*layers[:-1], dict(islice(layers[-1].items(), MAX_VALUES))], total)
