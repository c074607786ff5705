"""Writes the indexes that need no training, and opens them for the training steps."""

from pathlib import Path

from botmux.services.kg.building.facts import Facts
from botmux.services.kg.building.labels import write_labels
from botmux.services.kg.building.names import write_names
from botmux.services.kg.building.storing import write_graph
from botmux.services.kg.building.weak_supervision import CachedGraph
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.linking.rows import Rows
from botmux.services.kg.parsing.question import Parser
from botmux.services.kg.ranking.labels import RelationLabels
from botmux.services.kg.ranking.phrasing import Phrasing
from botmux.services.kg.ranking.ranker import PathRanker
from botmux.services.kg.store.names import NameIndex


def index(facts: Facts, parser: Parser, out: Path) -> tuple[Linker, PathRanker]:
    relations = write_graph(facts, out)
    write_names(facts, out / "names")
    write_labels(facts, relations, parser, out / "labels")
    graph = CachedGraph(out)
    names = NameIndex(out / "names", graph.names)
    rows = Rows(graph, names, parser.split)
    return Linker(graph, names, rows), PathRanker(graph, RelationLabels(out / "labels"), parser, Phrasing(), rows)
