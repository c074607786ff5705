"""Finds the graph's entities in a message."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

import numpy as np
from rapidfuzz.distance import OSA

from botmux.release.files import Ints
from botmux.services.kg.graph import Graph
from botmux.services.kg.names import NameIndex, deletions, hashed, key_units, split_qualifier
from botmux.services.kg.vocabulary import singular, vocabulary
from botmux.text.folding import Folded, fold
from botmux.text.language import HAN
from botmux.text.words import UNIT, units

MAX_NAMESAKES = 50
MAX_PART_OF = 6
MIN_TYPO_LETTERS, MAX_TYPO_LETTERS = 5, 40
MIN_SOUND_UNITS, MAX_NEAR_UNITS = 3, 12
_OPENING, _CLOSING = "《「“\"'【[", "》」”\"'】]"
_CONNECTIVES = {"的", "the", "a", "an"}

How = Literal["name", "typo", "part"]


@dataclass(frozen=True, slots=True)
class Mention:
    """A stretch of the folded text, and the nodes that it may mean."""

    start: int
    end: int
    nodes: tuple[int, ...]
    how: How = "name"
    # How unlikely these words are to be there by chance: the sum of their weights.
    rarity: float = 3.0
    # Whether the user set it off as a name, by capitals or quotes.
    marked: bool = False
    # Those of the nodes that are spelled just so, capitals and all.
    as_typed: tuple[int, ...] = ()

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end

    def within(self, other: "Mention") -> bool:
        return other.start <= self.start and self.end <= other.end and self.end - self.start < other.end - other.start


@dataclass(frozen=True, slots=True)
class Family:
    """The entities whose names end in these words, as "lamps" stands for every lamp."""

    start: int
    end: int
    forms: Ints


@dataclass(frozen=True)
class Links:
    text: Folded
    mentions: list[Mention]
    families: list[Family]

    def disjoint(self) -> list[Mention]:
        """The longest mentions that do not overlap, from left to right."""
        kept: list[Mention] = []
        for mention in sorted(self.mentions, key=lambda m: (m.start - m.end, m.how != "name")):
            if not any(mention.overlaps(other) for other in kept):
                kept.append(mention)
        return sorted(kept, key=lambda mention: mention.start)


def _codes(pieces: list[str]) -> list[str]:
    """The parts of a name where one character tells two products apart."""
    return re.findall(r"\d+|\b[a-z]{1,2}\b", " ".join(pieces))


class _Message:
    def __init__(self, text: Folded, longest: int) -> None:
        self.text = text
        self.shouted = text.original.isascii() and text.original.isupper()
        self.places = [match.span() for match in UNIT.finditer(text.text)]
        self.units = [text.text[start:end] for start, end in self.places]
        self.keys = [singular(unit) for unit in self.units]
        count = len(self.units)
        self.spans = [(a, b) for a in range(count) for b in range(a + 1, min(count, a + longest) + 1)]
        self.hashes = np.array([hashed(key) for a in range(count) for key in accumulate(self.keys[a : a + longest])])

    def rarity(self, first: int, last: int) -> float:
        words, pieces = vocabulary(), self.units[first:last]
        if HAN.match(pieces[0]) and "".join(pieces) in words:
            return words.weight("".join(pieces))
        return sum(words.weight(piece) * (0.8 if HAN.match(piece) else 1) for piece in pieces)

    def mention(self, first: int, last: int, nodes: tuple[int, ...], how: How) -> Mention:
        folded = self.text.text
        start, end = self.places[first][0], self.places[last - 1][1]
        end -= 2 * folded.endswith("'s", 0, end)
        quoted = 0 < start < end < len(folded) and folded[start - 1] in _OPENING and folded[end] in _CLOSING
        typed = self.text.as_typed(start, end)
        capitals = typed[first == 0 :] != typed[first == 0 :].lower() and not self.shouted
        return Mention(start, end, nodes, how, self.rarity(first, last), quoted or (capitals and typed != "I"))


class Linker:
    def __init__(self, graph: Graph, index: NameIndex) -> None:
        self._graph, self.index = graph, index

    def link(self, text: Folded) -> Links:
        message = _Message(text, self.index.longest + 1)
        whole = [
            mention
            for at, forms in self.index.find("whole", message.hashes)
            if (mention := self._whole(message, *message.spans[at], forms))
        ]
        heads = [(*message.spans[at], forms) for at, forms in self.index.find("heads", message.hashes)]
        starts = [(*message.spans[at], forms) for at, forms in self.index.find("starts", message.hashes)]
        sure = [mention for mention in whole if mention.rarity > 1 or mention.marked]
        typos = [
            typo
            for typo in (*self._misspelt(message, sure), *self._misheard(message))
            if not any(other.start <= typo.start and typo.end <= other.end for other in whole)
        ]
        named = [mention for mention in (*sure, *typos) if any(map(self._graph.is_subject, mention.nodes))]
        parts = list(self._parts(message, heads + starts, named))
        families = [Family(message.places[a][0], message.places[b - 1][1], forms) for a, b, forms in heads]
        return Links(text, whole + typos + parts, families)

    def node_named(self, name: str) -> int | None:
        """The node that has just this name or alias."""
        found = self.index.find("whole", [hashed("".join(key_units(fold(name))))])
        nodes = [int(self.index.nodes[form]) for _, forms in found for form in forms[:MAX_NAMESAKES]]
        return next((node for node in nodes if self._graph.names[node] == name), nodes[0] if nodes else None)

    def _whole(self, message: _Message, first: int, last: int, forms: Ints) -> Mention | None:
        mention = message.mention(first, last, (), "name")
        if not mention.rarity and not mention.marked and last - first < 3:
            return None
        text, start, end = message.text, mention.start, mention.end
        spelled: dict[int, int] = {}
        for form in forms[:MAX_NAMESAKES].tolist():
            node, spelling = int(self.index.nodes[form]), self.index.forms[form]
            folded = fold(spelling)
            # The name may begin or end with punctuation, which is no part of its key.
            at = text.text.find(folded, max(0, mention.end - len(folded)), mention.start + len(folded) + 2)
            if at >= 0:
                start, end = min(start, at), max(end, at + len(folded))
            exactness = 0 if at < 0 else 1 + (text.as_typed(at, at + len(folded)) == spelling)
            spelled[node] = max(exactness, spelled.get(node, 0))
        if any(spelled.values()):
            # Aliens is not Alien, nor C++ C, if the graph has both.
            sizes = {node: len(self._spelling_in(node, text.text[start:end])) for node in spelled if spelled[node]}
            longest = max(sizes.values())
            spelled = {node: spelled[node] for node, size in sizes.items() if size in (0, longest)}
        elif mention.rarity < 1 and last - first > 1:
            return None  # "a way" is not Away.
        as_typed = tuple(node for node, exactness in spelled.items() if exactness == 2)
        return self._qualified(
            message, first, last, replace(mention, start=start, end=end, nodes=tuple(spelled), as_typed=as_typed)
        )

    def _spelling_in(self, node: int, stretch: str) -> str:
        name = fold(split_qualifier(self._graph.names[node])[0])
        return name if name in stretch else ""

    def _qualified(self, message: _Message, first: int, last: int, mention: Mention) -> Mention:
        """Takes in words of a qualifier beside the name, as in 演员张伟 or "Mercury the planet"."""
        reach: dict[int, tuple[int, int]] = {}
        for node in mention.nodes:
            if not (qualifier := set(key_units(fold(split_qualifier(self._graph.names[node])[1])))):
                continue
            allowed, a, b = qualifier | _CONNECTIVES, first, last
            while a and message.keys[a - 1] in allowed:
                a -= 1
            # In Chinese what follows a name is the question, unless it is in brackets.
            if message.text.text[mention.end : mention.end + 1] in (" ", "(", ","):
                while b < len(message.keys) and message.keys[b] in allowed:
                    b += 1
            while b > last and message.keys[b - 1] in _CONNECTIVES:
                b -= 1
            if len("".join(k for k in message.keys[a:first] + message.keys[last:b] if k not in _CONNECTIVES)) > 1:
                reach[node] = (a, b)
        if not reach:
            return mention
        a, b = max(reach.values(), key=lambda span: span[1] - span[0])
        return message.mention(a, b, tuple(node for node in reach if reach[node] == (a, b)), "name")

    def _parts(self, message: _Message, hits: list[tuple[int, int, Ints]], named: list[Mention]) -> Iterator[Mention]:
        """ "Aurora" and "the Aurora lamp" for the Aurora Desk Lamp."""
        found: dict[tuple[int, int], dict[int, None]] = {}
        for first, last, forms in hits:
            start, end = message.places[first][0], message.places[last - 1][1]
            if len(forms) > MAX_PART_OF or end - start < 2 or any(m.start < end and start < m.end for m in named):
                continue
            if message.rarity(first, last) < 0.7 or not vocabulary().weight(message.units[last - 1]):
                continue
            is_word = self._graph.is_large and message.text.text[start:end] in vocabulary()
            if is_word and not message.mention(first, last, (), "part").marked:
                continue
            for form in forms.tolist():
                own, b = key_units(fold(self.index.forms[form])), last
                if own[: last - first] == message.keys[first:last]:
                    while b < len(message.keys) and message.keys[b] in own[b - first :]:
                        b += 1
                found.setdefault((first, b), {})[int(self.index.nodes[form])] = None
        mentions = [message.mention(*span, tuple(nodes), "part") for span, nodes in found.items()]
        return (mention for mention in mentions if not any(mention.within(other) for other in mentions))

    def _misspelt(self, message: _Message, sure: list[Mention]) -> Iterator[Mention]:
        """One slip in a word that is not a word, or two in a long name. Never in a number or a short code."""
        odd = [
            at
            for at, (unit, (start, end)) in enumerate(zip(message.units, message.places, strict=True))
            if len(unit) > 2 and unit.isalpha() and unit not in vocabulary()
            if not any(m.start <= start and end <= m.end + 2 for m in sure)
        ][:3]
        spans = [(a, b) for a, b in message.spans if b - a <= 6 and any(a <= at < b for at in odd)] if odd else []
        tries = [
            (a, b, variant)
            for a, b in spans
            if MIN_TYPO_LETTERS <= len(key := "".join(message.keys[a:b])) <= MAX_TYPO_LETTERS
            for variant in deletions(key)
        ]
        found: dict[tuple[int, int], dict[int, int]] = {}
        for at, forms in self.index.find("near", [hashed(variant) for _, _, variant in tries]) if tries else ():
            a, b, _ = tries[at]
            key = "".join(message.keys[a:b])
            for form in forms[:MAX_NAMESAKES].tolist():
                own = key_units(fold(self.index.forms[form]))
                distance = OSA.distance(key, "".join(own))
                if distance <= 1 + (len(key) >= 12) and _codes(own) == _codes(message.keys[a:b]):
                    found.setdefault((a, b), {})[int(self.index.nodes[form])] = distance
        for span, distances in found.items():
            nearest = min(distances.values())
            yield message.mention(*span, tuple(node for node in distances if distances[node] == nearest), "typo")

    def _misheard(self, message: _Message) -> Iterator[Mention]:
        """Characters of the same sound. Any other change makes another name: 吊灯 is not 台灯."""
        if not self.index.sounds or message.text.text.isascii():
            return
        sounds = [self.index.sounds.get(key, key) for key in message.keys]
        tries = [
            (a, b, key)
            for a in range(len(sounds))
            for b, key in enumerate(accumulate(sounds[a : a + MAX_NEAR_UNITS]), a + 1)
            if b - a >= MIN_SOUND_UNITS
        ]
        for at, forms in self.index.find("near", [hashed(key) for _, _, key in tries]):
            a, b, _ = tries[at]
            nodes = []
            for form in forms[:MAX_NAMESAKES].tolist():
                own = units(fold(self.index.forms[form]))
                if (
                    len(own) == b - a
                    and 0 < 2 * sum(x != y for x, y in zip(own, message.units[a:b], strict=True)) <= b - a
                ):
                    nodes.append(int(self.index.nodes[form]))
            if nodes:
                yield message.mention(a, b, tuple(dict.fromkeys(nodes)), "typo")
