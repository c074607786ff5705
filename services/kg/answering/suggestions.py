"""Recommends what to ask next. Only questions that the graph can answer are offered."""

from dataclasses import dataclass

from botmux.language.embeddings import unit_rows
from botmux.runtime.release.files import Ints
from botmux.search.retrieval.ranking import top
from botmux.services.kg.answering.answers import Answer
from botmux.services.kg.answering.verbalizer import Verbalizer
from botmux.services.kg.store.embeddings import Embeddings
from botmux.services.kg.store.graph import Graph


@dataclass(frozen=True)
class Suggester:
    graph: Graph
    embeddings: Embeddings
    # For each node, the entities nearest to it in the embedding, or -1.
    related: Ints
    verbalizer: Verbalizer
    count: int

    def suggest(self, answer: Answer, language: str) -> list[str]:
        """The entity's relations that are most like the one asked, and the same question of the entity most like it."""
        if answer.node is None or not answer.path or not self.count:
            return []
        graph, node, asked = self.graph, answer.node, answer.path[0]
        alike = [other for other in self.related[node].tolist() if other >= 0 and graph.count(other, asked)]
        steps = [step for step in graph.steps(node) if step != asked and step & 1 == asked & 1]
        moves = unit_rows(self.embeddings.translations[[step >> 1 for step in (asked, *steps)]])
        nearest = top(moves[1:] @ moves[0], max(1, self.count - bool(alike))).tolist()
        pairs = [(node, steps[at]) for at in nearest] + [(other, asked) for other in alike]
        return [self.verbalizer.question(graph.names[about], step, language) for about, step in pairs[: self.count]]
