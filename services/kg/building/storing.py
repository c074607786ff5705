"""Writes the store of facts, and what it takes to answer from it quickly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from pyoxigraph import Quad, Store

from botmux.language.folding import fold
from botmux.language.lexicon.yes_no import FALSE_VALUES, TRUE_VALUES
from botmux.runtime.release.files import Ints, write_arrays, write_json
from botmux.services.kg.building.amounts import price_rank, read_amounts
from botmux.services.kg.building.facts import Facts
from botmux.services.kg.store.graph import Relation, node_term, relation_term

_LEADING_SHARE = 0.3


def write_strings(folder: Path, name: str, texts: Sequence[str]) -> None:
    encoded = [text.encode() for text in texts]
    starts = np.cumsum([0, *map(len, encoded)])
    write_arrays(folder, **{f"{name}_bytes": np.frombuffer(b"".join(encoded), np.uint8), f"{name}_starts": starts})


def by_relation(facts: Facts) -> list[Ints]:
    """The triples of each relation."""
    triples = facts.triples[np.argsort(facts.triples[:, 1], kind="stable")]
    return np.split(triples, np.searchsorted(triples[:, 1], np.arange(1, len(facts.relations))))


def step_table(facts: Facts) -> tuple[Ints, Ints, Ints]:
    """Where each node's steps start, the steps, and how many nodes each leads to."""
    subjects, relations, objects = facts.triples.astype(np.int64).T
    width = 2 * len(facts.relations)
    both_ways = np.concatenate([subjects * width + 2 * relations, objects * width + 2 * relations + 1])
    keys, counts = np.unique(both_ways, return_counts=True)
    starts = np.searchsorted(keys // width, np.arange(len(facts.names) + 1))
    return starts, (keys % width).astype(np.int32), counts.astype(np.int32)


def _write_store(facts: Facts, folder: Path) -> None:
    relations = [relation_term(number) for number in range(len(facts.relations))]
    store = Store(str(folder))
    rows = (row for chunk in np.array_split(facts.triples, 50) for row in chunk.tolist())
    store.bulk_extend(Quad(node_term(s), relations[r], node_term(o)) for s, r, o in rows)
    store.optimize()
    store.flush()
    del store
    (folder / "LOG").unlink(missing_ok=True)  # It names this machine's paths.


def _yes_values(facts: Facts, objects: list[int]) -> list[int] | None:
    if len(objects) > len(TRUE_VALUES | FALSE_VALUES) or any(
        fold(facts.names[node]) not in TRUE_VALUES | FALSE_VALUES for node in objects
    ):
        return None
    return [node for node in objects if fold(facts.names[node]) in TRUE_VALUES]


def _scales(triples: Ints, amounts: dict[int, list[tuple[str, float]]]) -> Iterator[tuple[str, np.ndarray]]:
    """For each dimension, commonest first, its rows of amount, subject and object."""
    rows = [(*end, subject, value) for subject, _, value in triples.tolist() for end in amounts.get(value, ())]
    for dimension, _ in Counter(row[0] for row in rows).most_common():
        yield dimension, np.array(sorted(row[1:] for row in rows if row[0] == dimension))


def write_graph(facts: Facts, out: Path) -> list[Relation]:
    write_strings(out, "names", facts.names)
    starts, steps, counts = step_table(facts)
    write_arrays(out, step_starts=starts, steps=steps, step_counts=counts)
    _write_store(facts, out / "store")
    relations, places, tables, end = [], [], [np.empty((0, 3))], 0
    is_subject = np.bincount(facts.triples[:, 0], minlength=len(facts.names)) > 0
    for number, triples in enumerate(by_relation(facts)):
        objects = np.unique(triples[:, 2]).tolist()
        header, cells = facts.relations[number], {node: facts.names[node] for node in objects}
        amounts = read_amounts(header, cells)
        scales = dict(_scales(triples, amounts)) if amounts else {}
        for dimension, rows in scales.items():
            places.append((number, dimension, end, end := end + len(rows)))
            tables.append(rows)
        many = bool((np.diff(triples[:, 0]) == 0).any())
        leads_on = bool(is_subject[objects].mean() >= _LEADING_SHARE)
        yes, price = _yes_values(facts, objects), price_rank(header, cells.values(), scales)
        relations.append(Relation(header, len(triples), many, leads_on, yes, list(scales), price))
    values, subjects, objects = np.concatenate(tables).T
    write_arrays(out / "measures", values=values, subjects=subjects.astype(np.int32), objects=objects.astype(np.int32))
    write_json(out / "measures" / "scales.json", places)
    about = {"relations": [asdict(relation) for relation in relations], "subjects": int(is_subject.sum())}
    write_json(out / "graph.json", about | {"sheets": [asdict(sheet) for sheet in facts.sheets]})
    return relations
