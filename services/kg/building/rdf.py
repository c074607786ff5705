"""Reads Turtle and N-Triples. Things are named by their labels, or else by the end of their IRIs."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from botmux.content.files.folder import BotFolder
from botmux.errors import ContentError, Place
from botmux.messages import tr
from botmux.services.kg.building.facts import MAX_TRIPLES, FactList

FORMATS = {".ttl": RdfFormat.TURTLE, ".nt": RdfFormat.N_TRIPLES}
MAX_BLANK_DEPTH = 16
_RDF, _RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
_OWL, _SKOS = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/2004/02/skos/core#"
_SCHEMA = ("http://schema.org/", "https://schema.org/")
_LABELS = {f"{_SKOS}prefLabel", f"{_RDFS}label", "http://xmlns.com/foaf/0.1/name", *(f"{s}name" for s in _SCHEMA)}
_ALIASES = {f"{_SKOS}altLabel", f"{_SKOS}hiddenLabel", *(f"{s}alternateName" for s in _SCHEMA)}
_BASE = "http://botmux.invalid/"

Thing = NamedNode | BlankNode
Statement = tuple[Thing, NamedNode, Thing | Literal]


def _local_name(iri: NamedNode) -> str:
    return unquote(re.split("[/#:]", iri.value.rstrip("/#"))[-1]).replace("_", " ").strip() or iri.value


def _statements(folder: BotFolder, path: Path) -> Iterator[Statement]:
    file = folder.name_of(path)
    try:
        quads = parse(folder.read_text(path), FORMATS[path.suffix.lower()], base_iri=_BASE)
        for count, quad in enumerate(quads):
            subject, value = quad.subject, quad.object
            if not isinstance(subject, Thing) or not isinstance(value, Thing | Literal):
                raise ContentError(file, tr("a triple inside a triple is not supported."))
            if count > 2 * MAX_TRIPLES:
                raise FactList.over_limit(file)
            yield subject, quad.predicate, value
    except SyntaxError as error:
        raise ContentError(
            Place(file, error.lineno or 0, "line"), tr("not valid RDF ({msg}).", msg=error.msg)
        ) from None


class _Document:
    def __init__(self, file: str, statements: Iterator[Statement]) -> None:
        self._file = file
        self.labels: dict[Thing, list[str]] = {}
        self.aliases: dict[Thing, list[str]] = {}
        self._cells: dict[Thing, dict[str, Thing | Literal]] = {}
        self._stated: list[Statement] = []
        for subject, predicate, value in statements:
            iri = predicate.value
            if isinstance(value, Literal) and (iri in _LABELS or iri in _ALIASES):
                if text := " ".join(value.value.split()):
                    (self.labels if iri in _LABELS else self.aliases).setdefault(subject, []).append(text)
            elif iri in (f"{_RDF}first", f"{_RDF}rest"):
                self._cells.setdefault(subject, {})[iri.removeprefix(_RDF)] = value
            else:
                self._stated.append((subject, predicate, value))

    def facts(self) -> list[Statement]:
        """Without what describes the vocabulary, and with each item of a list as a value."""
        predicates = {predicate for _, predicate, _ in self._stated}
        return [
            (subject, predicate, item)
            for subject, predicate, value in self._stated
            if subject not in predicates
            for item in self._items(value)
            if not (isinstance(item, NamedNode) and item.value.startswith((_RDF, _RDFS, _OWL)))
        ]

    def _items(self, value: Thing | Literal) -> Iterator[Thing | Literal]:
        seen = set()
        while not isinstance(value, Literal) and len(self._cells.get(value, ())) == 2 and value not in seen:
            seen.add(value)
            yield self._cells[value]["first"]
            value = self._cells[value]["rest"]
        if not seen:
            yield value

    def label(self, thing: NamedNode) -> str:
        return self.labels[thing][0] if thing in self.labels else _local_name(thing)

    def names(self, facts: list[Statement]) -> dict[Thing, str]:
        """Two things that share a label stay two: each gets a qualifier."""
        parents = {value: (subject, p) for subject, p, value in reversed(facts) if isinstance(value, BlankNode)}

        def plain(thing: Thing, depth: int = 0) -> str:
            if isinstance(thing, NamedNode):
                return self.label(thing)
            if thing in self.labels or thing not in parents:
                return self.labels.get(thing, ["unnamed"])[0]
            if depth == MAX_BLANK_DEPTH:
                raise ContentError(
                    self._file, tr("blank nodes are nested over the limit of {limit} levels.", limit=MAX_BLANK_DEPTH)
                )
            return f"{self.label(parents[thing][1])} ({plain(parents[thing][0], depth + 1)})"

        things = dict.fromkeys(end for subject, _, value in facts for end in (subject, value))
        names = {thing: plain(thing) for thing in things if not isinstance(thing, Literal)}
        counts, seen, taken = Counter(names.values()), Counter[str](), set()
        for thing, name in names.items():
            if counts[name] > 1:
                seen[name] += 1
                own = _local_name(thing) if isinstance(thing, NamedNode) else name
                names[thing] = f"{name} ({seen[name] if own == name or (name, own) in taken else own})"
                taken.add((name, own))
        return names


def read_rdf(folder: BotFolder, path: Path, found: FactList) -> None:
    file = folder.name_of(path)
    document = _Document(file, _statements(folder, path))
    facts = document.facts()
    names = document.names(facts)
    relations = {predicate: document.label(predicate) for predicate in dict.fromkeys(fact[1] for fact in facts)}
    for subject, predicate, value in facts:
        if text := value.value.strip() if isinstance(value, Literal) else names[value]:
            found.add(names[subject], relations[predicate], text)
            if not found.is_within_limits(relations[predicate]):
                raise found.over_limit(file)
    for named, numbers, aliases in (
        (names.items(), found.nodes, found.aliases),
        (relations.items(), found.relations, found.relation_aliases),
    ):
        for thing, name in named:
            others = [*document.labels.get(thing, ())[1:], *document.aliases.get(thing, ())]
            if others and name in numbers:
                aliases.setdefault(numbers[name], []).extend(others)
