"""Composes multi-hop paths that no example covers, from the relations that a question names."""

import re

from botmux.services.kg.parsing.question import ENTITY, ParsedQuestion
from botmux.services.kg.parsing.vocabulary import LIGHT_WEIGHT
from botmux.services.kg.ranking.labels import COVERED, LabelMatches
from botmux.services.kg.store.graph import MAX_HOPS, Graph, RelationPath

_SAME = re.compile(r"same|shar(?:es?|ing)|co|相?同|同.{1,2}|一样")
_BESIDES = re.compile(r"other|else|also|还有?|其他|别的")
_POSSESSIVE = re.compile(rf"{ENTITY}(?:'s|\W?[^\x00-\x7f])")
_NAMED, _OUTRIGHT = 0.6, 0.9
_SAMPLED, _MAX_PATHS = 4, 12


class PathComposer:
    """Each hop needs a word of its own, so a question about X is never answered with a fact about X's neighbour."""

    def __init__(self, graph: Graph, question: ParsedQuestion, matches: LabelMatches) -> None:
        self._graph = graph
        self._same = [at for at, word in enumerate(question.words) if _SAME.fullmatch(word)]
        self.sharing = bool(self._same) or any(map(_BESIDES.fullmatch, question.words))
        # Hops are named outwards from the entity: "the phone of the maker of X", "X's maker's phone".
        behind = len(question.words) if _POSSESSIVE.search(question.text) else 0
        self._distances = [
            abs(at - question.place) + behind * (at < question.place) for at in range(len(question.words))
        ]
        asked = {question.owners[cue.start] for cue in question.cues}
        # A function word names a relation only as the lexicon's way to ask for it, as "where" does.
        needed = [
            _NAMED if weight > LIGHT_WEIGHT else 1 if at in asked and not weight else 2
            for at, weight in enumerate(question.weights.tolist())
        ]
        self._words: dict[int, list[int]] = {}
        self._outright: list[int] = []
        rows = zip(matches.rows, matches.scores[:, COVERED].tolist(), matches.explained, strict=True)
        for relation, covered, row in rows:
            strengths = row.tolist() if covered >= _NAMED else []
            if words := [at for at, strength in enumerate(strengths) if strength >= needed[at]]:
                self._words[relation] = sorted(words, key=lambda at: (-strengths[at], self._distances[at]))
                if covered > _OUTRIGHT and any(strengths[at] >= 1 > needed[at] for at in words):
                    self._outright.append(relation)

    def anchors(self, path: RelationPath) -> list[int] | None:
        """The word that names each hop, or None if some hop has none."""
        taken: list[int] = []
        for hop, step in enumerate(path):
            if hop and step == path[hop - 1] ^ 1 and self._is_shared(taken[-1]):
                taken.append(taken[-1])
                continue
            # Neighbouring words that one relation accounts for are one name, as in "release year".
            used = {at for at, other in zip(taken, path, strict=False)}
            used |= {at + side for at in used for side in (-1, 1) if self._one_name(path[taken.index(at)], at + side)}
            free = [at for at in self._words.get(step >> 1, ()) if at not in used]
            if not free:
                return None
            taken.append(free[0])
        return taken

    def _is_shared(self, word: int) -> bool:
        """Whether a word names two hops, as in "the same maker", which leads to the maker and back."""
        return any(abs(word - at) <= 3 for at in self._same) if self._same else self.sharing

    def _one_name(self, step: int, word: int) -> bool:
        return word in self._words.get(step >> 1, ())

    def disorder(self, path: RelationPath) -> float:
        """1 if the question names the hops in another order."""
        distances = [self._distances[at] for at in self.anchors(path) or ()]
        return float(distances != sorted(distances))

    def paths(self, node: int) -> list[RelationPath]:
        found: list[RelationPath] = []
        frontier: list[tuple[RelationPath, list[int]]] = [((), [node])]
        if not self.sharing and len({at for words in self._words.values() for at in words}) < 2:
            return found
        for _ in range(MAX_HOPS):
            grown = []
            for path, before in frontier:
                here = before
                if path:
                    here = [n for source in before for n in self._graph.neighbours(source, path[-1], _SAMPLED)]
                    here = here[: 2 * _SAMPLED]
                steps = {step for n in here for step in self._graph.steps(n) if step >> 1 in self._words}
                if path and (path[-1] & 1 or self._graph.relations[path[-1] >> 1].leads_on):
                    # A hop that the graph lacks here is offered all the same, and leads nowhere. Otherwise the
                    # father's father would be answered with the father.
                    steps |= {2 * relation for relation in self._outright if 2 * relation + 1 not in steps}
                grown += [((*path, step), here) for step in sorted(steps) if self.anchors((*path, step))]
            frontier = [(path, here) for path, here in grown if self._can_grow(path)][:_MAX_PATHS]
            found += [path for path, _ in grown if len(path) > 1]
        return found[:_MAX_PATHS]

    def _can_grow(self, path: RelationPath) -> bool:
        """Checked before the store is asked where the path leads."""
        steps = (path[-1] ^ 1, *(2 * relation for relation in self._words))
        return len(path) < MAX_HOPS and any(self.anchors((*path, step)) for step in steps)
