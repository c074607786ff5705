"""The graph's relations as items that can have wordings, and those wordings as example questions."""

from collections.abc import Iterator, Sequence

import numpy as np

from botmux.content.wordings.items import NAME, Item
from botmux.content.wordings.sheet import ItemWordings
from botmux.services.kg.building.facts import Facts
from botmux.services.kg.building.weak_supervision import TrainingExample, example_of
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.parsing.question import Parser
from botmux.services.kg.ranking.labels import readable

# Only the commonest relations of a large graph get wordings.
_MAX_COLUMNS, _MAX_NAMES, _SHOWN_VALUE = 300, 40, 60


def columns_of(facts: Facts) -> Iterator[Item]:
    counts = np.bincount(facts.triples[:, 1], minlength=len(facts.relations))
    for relation in sorted(np.argsort(-counts, kind="stable")[: min(_MAX_COLUMNS, np.count_nonzero(counts))].tolist()):
        own = facts.triples[facts.triples[:, 1] == relation]
        rows = own[np.unique(own[:, 0], return_index=True)[1]]
        some = [(facts.names[s], facts.names[o]) for s, _, o in rows[:: -(-len(rows) // _MAX_NAMES)].tolist()]
        name = facts.relations[relation]
        text = "; ".join(f"{row}: {value[:_SHOWN_VALUE]}" for row, value in some)
        questions = [f"{NAME} {readable(label)}" for label in (name, *facts.relation_aliases.get(relation, ())[:3])]
        yield Item("kg", name, name, text, name, questions, [row for row, _ in some], len(some) / len(rows))


def examples_of(
    columns: Sequence[ItemWordings], facts: Facts, linker: Linker, parser: Parser
) -> Iterator[TrainingExample]:
    for column in columns:
        path = (2 * facts.relations.index(column.item.id),)
        for text, name in column.item.filled(column.wordings, 1):
            node = linker.node_named(name) if name else None
            if node is not None and (example := example_of(text, linker, parser, (node, path))).question:
                yield example
