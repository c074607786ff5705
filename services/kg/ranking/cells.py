"""Features for small graphs only: how well a message names the row, and how well it fits the cell's own text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from botmux.language.lexicon.questions import is_polar_question
from botmux.language.values.quantities import find_quantities, unit_named
from botmux.runtime.release.files import Floats
from botmux.services.kg.linking.mentions import Links, Mention, RowMatch
from botmux.services.kg.linking.rows import Rows, tokens_of
from botmux.services.kg.parsing.question import ParsedQuestion
from botmux.services.kg.parsing.vocabulary import LIGHT_WEIGHT, vocabulary
from botmux.services.kg.ranking.labels import LabelMatches
from botmux.services.kg.store.graph import Graph, RelationPath

CELL_FEATURES = (
    "partial",  # The mention is not a whole name.
    "unnamed",  # It has no word of the name at all.
    "name_share",
    "name_score",
    "name_meaning",
    "name_cell",
    "outmatched",  # Another row is named better.
    "renamed",  # An unknown word stands where the rest of the name should be.
    "renamed_class",  # The same, where what is left fits several rows, as "desk lamp" does.
    "one_character",  # All that it spells of the name is a character.
    "lacking",  # The lexicon knows what a word asks for, and no column is that.
    "cell_words",  # The question repeats words of the cell.
    "cell_cosine",
    "unit",  # The question has a unit that the column is measured in.
    "money",  # It asks about money, and the column holds money.
    "not_money",
    "polar_amount",  # A yes-or-no question, and a column of quantities.
    "wordy",  # In a long message, unexplained words are to be expected.
)


@dataclass(frozen=True)
class CellMatcher:
    graph: Graph
    rows: Rows

    def match(
        self,
        links: Links,
        mention: Mention,
        question: ParsedQuestion,
        pairs: Sequence[tuple[int, RelationPath]],
        matches: LabelMatches,
        about_money: bool,
    ) -> tuple[Floats, Floats]:
        """The CELL_FEATURES of each node and path, and the words of the question that its row accounts for."""
        features = np.zeros((len(pairs), len(CELL_FEATURES)), np.float32)
        explained = np.zeros((len(pairs), len(question.words)), np.float32)
        if not self.rows.by_node:
            return features, explained
        graph, content = self.graph, question.weights > LIGHT_WEIGHT
        tokens = [set(tokens_of(word)) for word in question.words]
        dimensions = [unit_named(word)[0] for word in question.words]
        asked = {*dimensions, *(quantity.dimension for quantity in find_quantities(question.text))} - {""}
        nouns = {token for sheet in graph.sheets for noun in sheet.nouns for token in tokens_of(noun)}
        best = max((match.score for match in links.rows.values()), default=0)
        partial, polar = mention.how not in ("name", "typo"), is_polar_question(question.text)
        cued = [question.owners[at] for cue in question.cues for at in range(cue.start, cue.end)]
        uncued = np.isin(np.arange(len(question.words)), cued, invert=True)
        # In a long message such a word may be no part of the question.
        unmatched = content * (1 - matches.explained.max(0)) / max(1, content.sum())
        by_row: dict[int, tuple[list[float], Floats]] = {}
        for node in mention.nodes:
            if row := self.rows.by_node.get(node):
                own = nouns.union(*row.names)
                named = (content & [word <= own for word in tokens]).astype(np.float32)
                match = links.rows.get(node, RowMatch())
                renamed = self._beside(links, mention, question, row.names, (1 - named) * uncued)
                of_name = [1, mention.how == "meaning", match.share, min(match.score, 1.5), match.meaning, match.cell]
                rivalled = [min(best - match.score, 1.5), renamed, renamed * (len(mention.nodes) > 1)]
                loose = [partial * value for value in (*of_name, *rivalled, mention.end - mention.start == 1)]
                loose.append(float((unmatched * (1 - named))[cued].max(initial=0)))
                by_row[node] = loose, named
        for at, (node, path) in enumerate(pairs):
            if node not in by_row:
                continue
            loose, explained[at] = by_row[node]
            features[at, : len(loose)] = loose
            if len(path) > 1 or path[0] & 1:
                continue
            relation, cell = graph.relations[path[0] >> 1], self.rows.by_node[node].cells.get(path[0] >> 1, [])
            cell = [] if relation.leads_on else cell  # The words of another entity's name say little about it.
            in_cell = {token for word in cell for token in tokens_of(word)}
            repeated = content * np.array([bool(word) and word <= in_cell for word in tokens])
            cosines = question.vectors @ vocabulary().of([word for word in cell if word.isalpha()]).T
            measured = [bool(dimension) and dimension in relation.dimensions for dimension in dimensions]
            features[at, len(loose) :] = (
                min(repeated @ question.weights, 1.5),
                max(0, float((cosines * (1 - explained[at, :, None])).max(initial=0)) - 0.25),
                not asked.isdisjoint(relation.dimensions),
                about_money and relation.price > 0,
                about_money and not relation.price,
                polar and bool(relation.dimensions),
                np.log(max(1, question.weights.sum() / 2)),
            )
            explained[at] = np.maximum(explained[at], np.maximum(repeated, measured))
        return features, explained

    @staticmethod
    def _beside(
        links: Links, mention: Mention, question: ParsedQuestion, names: list[list[str]], unknown: Floats
    ) -> float:
        """The weight of a word that takes the place of the name's missing start or end, as 眼 does in 眼霜 for 晚霜."""
        text, said = links.text.text, tokens_of(links.text.text[mention.start : mention.end])
        weight = 0.0
        for side, edge, touches in (
            (-1, 0, text[: mention.start].rstrip().endswith),
            (1, -1, text[mention.end :].lstrip().startswith),
        ):
            at = question.place + side
            # One Chinese character is no sign that the name starts or ends there.
            cut = bool(said) and (len("".join(said)) < 2 or all(name[edge] != said[edge] for name in names))
            if cut and 0 <= at < len(question.words) and touches(question.words[at]):
                weight = max(weight, float(question.weights[at] * unknown[at]))
        return weight
