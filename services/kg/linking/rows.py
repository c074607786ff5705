"""Links a row of a small graph that a message names loosely: by some words of its name, a synonym or a cell."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import nlargest

from rapidfuzz import process
from rapidfuzz.distance import OSA

from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.language.stemming import stem
from botmux.language.words import units
from botmux.search.retrieval.ranking import top
from botmux.services.kg.linking.mentions import How, Mention, RowMatch, TokenizedMessage
from botmux.services.kg.parsing.vocabulary import LIGHT_WEIGHT, vocabulary
from botmux.services.kg.store.graph import Graph
from botmux.services.kg.store.names import MAX_NAMESAKES, NameIndex

_MAX_COLUMNS, _MAX_CELL_VALUES, _MAX_CELL_CHARACTERS = 40, 4, 80
_MAX_ROWS, _MAX_MENTIONS = 12, 3
# How many characters of light words may stand between two pieces of one name, as 那款 does in 清风那款挂机.
_MAX_GAP = 3
_MIN_COSINE, _MIN_LETTERS, _MISSPELT = 0.45, 4, 0.8
# A cell's word names a row only if few rows have it, and is worth this much of a word of the name.
_MAX_SHARING, _BY_CELL = 2, 0.4


def tokens_of(folded: str) -> list[str]:
    return [stem(unit) for unit in units(folded)]


def _stands_out(message: TokenizedMessage, run: list[int]) -> bool:
    """Function words name nothing, and nor does one Chinese character amid other content, as the 云 of 紫云台灯."""
    weight, at = vocabulary().weight, run[0]
    if len(run) == 1 and at and HAN.match(message.units[at]):
        return min(map(weight, message.units[at - 1 : at + 2])) <= LIGHT_WEIGHT < weight(message.units[at])
    return any(weight(message.units[at]) for at in run)


@dataclass(frozen=True, slots=True)
class RowWords:
    # The tokens of its name and of each alias.
    names: list[list[str]]
    # The content words of its names, and of its value for each relation.
    words: list[str]
    cells: dict[int, list[str]]


class Rows:
    """Holds every subject in memory. A large graph has no rows, since any word would match one of them."""

    def __init__(self, graph: Graph, index: NameIndex, split: Callable[[str], list[str]]) -> None:
        self._split = split
        names: dict[int, list[str]] = defaultdict(list)
        for number, node in enumerate([] if graph.is_large else index.nodes.tolist()):
            if graph.is_subject(node):
                names[node].append(index.form(number).folded)
        self.by_node = {node: self._row(graph, node, texts) for node, texts in names.items()}
        self._named: dict[str, set[int]] = defaultdict(set)
        self._holding: dict[str, set[int]] = defaultdict(set)
        for node, row in self.by_node.items():
            for token in (token for name in row.names for token in name):
                self._named[token].add(node)
            for word in (word for cell in row.cells.values() for word in cell if word.isalpha() and len(word) > 1):
                self._holding[stem(word)].add(node)
        words = [(node, word) for node, row in self.by_node.items() for word in row.words]
        self._sharing = Counter(word for _, word in words)
        self._words = [(node, word) for node, word in words if word.isalpha()]
        self._vectors = vocabulary().of([word for _, word in self._words])
        self._spelled = [token for token in self._named if token.isascii() and token.isalpha()]
        self._like = lru_cache(4096)(self._tokens_like)

    def content(self, folded: str) -> list[str]:
        return [word for word in self._split(folded) if vocabulary().weight(word) > LIGHT_WEIGHT]

    def _row(self, graph: Graph, node: int, names: list[str]) -> RowWords:
        cells = {}
        for step in [step for step in graph.steps(node) if not step & 1][:_MAX_COLUMNS]:
            values = (graph.names[value] for value in graph.neighbours(node, step, _MAX_CELL_VALUES))
            cells[step >> 1] = self.content(fold(" ".join(values)[:_MAX_CELL_CHARACTERS]))
        return RowWords([tokens_of(name) for name in names], list(dict.fromkeys(self.content(" ".join(names)))), cells)

    def _tokens_like(self, unit: str) -> dict[str, float]:
        """The tokens of names that a unit spells, misspells, abbreviates or runs on from."""
        if (token := stem(unit)) in self._named:
            return {token: 1.0}
        if len(token) < _MIN_LETTERS or not token.isalpha():
            return {}
        near = [t for t in self._spelled if len(t) >= _MIN_LETTERS and (t.startswith(token) or token.startswith(t))]
        if unit not in vocabulary():
            hits = process.extract(token, self._spelled, scorer=OSA.distance, score_cutoff=1)
            near += [hit[0] for hit in hits]
        return dict.fromkeys(near, _MISSPELT)

    def match(self, message: TokenizedMessage) -> tuple[dict[int, RowMatch], list[Mention]]:
        """How well the message names each row, and mentions of the best rows."""
        if not self.by_node:
            return {}, []
        hits: dict[int, list[tuple[int, str, float]]] = defaultdict(list)
        for at, unit in enumerate(message.units):
            for token, strength in self._like(unit).items():
                for node in self._named[token]:
                    hits[node].append((at, token, strength))
        matches: dict[int, RowMatch] = {}
        spans: dict[int, tuple[int, int, How]] = {}
        rough = {node: sum(1 / len(self._named[token]) for _, token, _ in found) for node, found in hits.items()}
        for node in nlargest(2 * _MAX_ROWS, rough, key=rough.__getitem__):
            found = hits[node]
            if runs := self._runs(message, found):
                run = min(runs[0]), max(runs[0]) + 1
                strengths = {token: strength for at, token, strength in found if any(at in one for one in runs)}
                score = sum(strength / len(self._named[token]) for token, strength in strengths.items())
                share = max(sum(strengths.get(t, 0) for t in name) / len(name) for name in self.by_node[node].names)
                matches[node] = RowMatch(share, score * (1 if message.units[run[0]].isascii() else 0.5))
                spans[node] = (*run, "words")
        for node, span, match in sorted(self._by_meaning(message), key=lambda hit: -hit[2].score):
            known = matches.get(node, RowMatch())
            if not known.meaning and not known.cell:
                matches[node] = replace(match, share=known.share, score=known.score + match.score)
                if match.score > known.score:
                    spans[node] = (*span, "meaning")
        best = sorted(matches, key=lambda node: -matches[node].score)[:_MAX_ROWS]
        groups: dict[tuple[int, int, How], list[int]] = defaultdict(list)
        for node in (node for node in best if matches[node].score >= matches[best[0]].score / 3):
            groups[spans[node]].append(node)
        mentions = [message.mention(a, b, tuple(nodes[:MAX_NAMESAKES]), how) for (a, b, how), nodes in groups.items()]
        return matches, mentions[:_MAX_MENTIONS]

    def _runs(self, message: TokenizedMessage, hits: list[tuple[int, str, float]]) -> list[dict[int, str]]:
        """The stretches of matched units, the most telling first."""
        runs: list[dict[int, str]] = []
        for at, token, _ in hits:
            gap = message.units[max(runs[-1]) + 1 : at] if runs else []
            apart = len("".join(gap)) > _MAX_GAP or any(vocabulary().weight(unit) > LIGHT_WEIGHT for unit in gap)
            if not runs or apart or token in runs[-1].values():
                runs.append({})
            runs[-1][at] = token
        runs = [run for run in runs if _stands_out(message, list(run))]
        return sorted(runs, key=lambda run: -sum(1 / len(self._named[token]) for token in run.values()))

    def _by_meaning(self, message: TokenizedMessage) -> Iterator[tuple[int, tuple[int, int], RowMatch]]:
        """Words that are in no name, but are like a word of one, or stand in a row's cell."""
        end = 0
        for word in self._split(message.text.text):
            first, end = end, end + len(units(word))
            if vocabulary().weight(word) <= LIGHT_WEIGHT or end > len(message.units):
                continue
            if all(token in self._named for token in tokens_of(word)):
                continue
            cosines = self._vectors @ vocabulary().vector(word)
            for at in top(cosines, 2 * _MAX_ROWS, above=_MIN_COSINE).tolist():
                node, like = self._words[at]
                strength = (float(cosines[at]) - _MIN_COSINE) / (1 - _MIN_COSINE)
                yield node, (first, end), RowMatch(score=strength / self._sharing[like], meaning=strength)
            if len(nodes := self._holding.get(stem(word), set())) <= _MAX_SHARING:
                for node in nodes:
                    yield node, (first, end), RowMatch(score=_BY_CELL / len(nodes), cell=1 / len(nodes))
