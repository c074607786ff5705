"""Recovers the knowledge graph's facts, aliases and examples."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any

from pyoxigraph import Store

from botmux.building.migration.files import OldRelease

_QUALIFIER = re.compile(r"\s*[(（\[【][^(（]+[)）\]】]")
_LONGEST_NAME = 80
# For each node and step, the nodes that it leads to. A step is twice a relation's number, plus one for its inverse.
Steps = dict[tuple[int, int], list[int]]


def _triples(release: OldRelease) -> list[tuple[int, int, int]]:
    for name in release.parts["kg"]["files"]:
        if name.startswith("store/"):
            release.path(f"kg/{name}")
    quads: Any = Store.read_only(str(release.root / "kg/store"))
    triples = ((int(q.subject.value[1:]), int(q.predicate.value[2:]), int(q.object.value[1:])) for q in quads)
    # Nodes were numbered as the content first named them, and replies list values in that order.
    return sorted(triples, key=lambda triple: (max(triple[0], triple[2]), triple))


def _examples(release: OldRelease, nodes: dict[str, int], steps: Steps) -> Iterator[tuple[str, set[int]]]:
    """The answers were not stored, but each path was, with its examples' word stems. Written questions come first."""
    taught = [
        (route, [stem for stem in stems if not stem.startswith("?")])
        for route, examples in release.json("kg/phrasing/phrasing.json")["taught"]
        for stems in examples
    ]
    taught.sort(key=lambda pair: -len(pair[1]))
    for question in release.json("kg/examples.json")["examples"]:
        text = question.lower()
        spans = (text[a:b] for a, b in combinations(range(len(text) + 1), 2) if b - a <= _LONGEST_NAME)
        name = max(filter(nodes.__contains__, spans), key=len, default="")
        rest = text.replace(name, " ")
        for route, stems in taught if name else ():
            # The stemmer turns a last y into i.
            ends = {nodes[name]} if all(stem.removesuffix("i") in rest for stem in stems) else set()
            for step in route:
                ends = {end for node in ends for end in steps.get((node, step), ())} - {nodes[name]}
            if ends:
                taught.remove((route, stems))
                yield question, ends
                break


def graph_tables(release: OldRelease) -> dict[str, list[tuple[str, ...]]]:
    """By file name, each with its header."""
    names, triples = release.strings("kg/names_bytes", "kg/names_starts"), _triples(release)
    relations = [relation["name"] for relation in release.json("kg/graph.json")["relations"]]
    spellings = release.strings("kg/names/forms_bytes", "kg/names/forms_starts")
    forms = list(zip(spellings, release.array("kg/names/form_nodes").tolist(), strict=True))
    aliases = [(names[n], form) for form, n in forms if form not in (names[n], _QUALIFIER.sub("", names[n]).strip())]
    labels = release.json("kg/labels/labels.json")
    for relation, (first, end) in zip(relations, pairwise(labels["firsts"]), strict=True):
        # As tokens, of which each Chinese character is one. The first label is the relation's own name.
        aliases += [(relation, re.sub(r"(?<![ -~]) (?![ -~])", "", t)) for t in labels["texts"][first + 1 : end]]
    steps: Steps = {}
    for subject, number, value in triples:
        steps.setdefault((subject, 2 * number), []).append(value)
        steps.setdefault((value, 2 * number + 1), []).append(subject)
    examples = _examples(release, {form.lower(): node for form, node in reversed(forms)}, steps)
    return {
        "kg": [("subject", "relation", "object"), *((names[s], relations[r], names[o]) for s, r, o in triples)],
        "kg_aliases": [("name", "alias"), *aliases],
        "kg_examples": [("question", "answer"), *((q, "|".join(names[n] for n in sorted(ns))) for q, ns in examples)],
    }
