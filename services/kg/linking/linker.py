"""Finds the graph's entities in a message."""

import re
from collections.abc import Iterator

from botmux.language.folding import Folded, fold
from botmux.runtime.release.files import Ints
from botmux.services.kg.linking.mentions import Family, Links, Mention, TokenizedMessage
from botmux.services.kg.linking.rows import Rows
from botmux.services.kg.linking.typos import homophones, misspelt
from botmux.services.kg.parsing.vocabulary import vocabulary
from botmux.services.kg.store.graph import Graph
from botmux.services.kg.store.names import MAX_NAMESAKES, NameIndex, SurfaceForm, hashed, key_units

MAX_PART_OF = 6
_SETTLED = 2.0
_SEVERAL = re.compile("[和与跟比、]|还是")
_CONNECTIVES = {"的", "the", "a", "an"}


class Linker:
    def __init__(self, graph: Graph, index: NameIndex, rows: Rows) -> None:
        self._graph, self._index, self._rows = graph, index, rows

    def link(self, text: Folded) -> Links:
        message = TokenizedMessage(text, self._index.longest + 1)
        whole, heads, starts = (
            [(*message.spans[at], forms) for at, forms in self._index.find(table, message.hashes)]
            for table in ("whole", "heads", "starts")
        )
        exact = [mention for hit in whole if (mention := self._whole(message, *hit))]
        sure = [mention for mention in exact if mention.rarity > 1 or mention.marked]
        named = [mention for mention in sure if any(map(self._graph.is_subject, mention.nodes))]
        # Homophone search is slow, so it is skipped once a rare name has matched exactly.
        settled = any(mention.rarity > _SETTLED for mention in named) and not _SEVERAL.search(text.text)
        typos = [
            typo
            for typo in (*misspelt(self._index, message, sure), *(() if settled else homophones(self._index, message)))
            if not any(other.start <= typo.start and typo.end <= other.end for other in exact)
        ]
        named += [typo for typo in typos if any(map(self._graph.is_subject, typo.nodes))]
        families = [Family(message.places[a][0], message.places[b - 1][1], forms) for a, b, forms in heads]
        rows, loose = self._rows.match(message)
        loose = [mention for mention in loose if not any(map(mention.overlaps, named))]
        loose = [mention for mention in loose if not any(map(mention.within, sure))]
        return Links(text, [*exact, *typos, *self._parts(message, heads + starts, named)], families, rows, loose)

    def node_named(self, name: str) -> int | None:
        """The node with exactly this name, or else the first with it as a surface form."""
        found = self._index.find("whole", [hashed("".join(key_units(fold(name))))])
        nodes = [self._index.form(form).node for _, forms in found for form in forms[:MAX_NAMESAKES].tolist()]
        return next((node for node in nodes if self._graph.names[node] == name), nodes[0] if nodes else None)

    def _whole(self, message: TokenizedMessage, first: int, last: int, numbers: Ints) -> Mention | None:
        bare = message.mention(first, last, (), "name")
        if not bare.rarity and not bare.marked and last - first < 3:
            return None
        text, forms = message.text, [self._index.form(number) for number in numbers[:MAX_NAMESAKES].tolist()]
        # A name may begin or end with punctuation, which is no part of its key.
        places = [
            text.text.find(f.folded, max(0, bare.end - len(f.folded)), bare.start + len(f.folded) + 2) for f in forms
        ]
        spelled = [(form, at) for form, at in zip(forms, places, strict=True) if at >= 0]
        start, end = bare.start, bare.end
        as_typed: list[SurfaceForm] = []
        if spelled:
            # Aliens is not Alien, nor C++ C, if the graph has both.
            start, end = max(((at, at + len(form.folded)) for form, at in spelled), key=lambda span: span[1] - span[0])
            forms = [form for form, _ in spelled if len(form.folded) == end - start]
            as_typed = [form for form in forms if form.text == text.as_typed(start, end)]
            if len(forms) > 1 and text.text[start - 1 : start] == '"' == text.text[end : end + 1]:
                # Quotes pick the one that has just this name, and no qualifier.
                forms = [form for form in as_typed if form.text == self._graph.names[form.node]] or forms
            start, end = min(start, bare.start), max(end, bare.end)
        elif bare.rarity < 1 and last - first > 1:
            return None  # "a way" is not Away.
        if qualified := self._qualified(message, first, last, forms):
            return qualified
        nodes = tuple(dict.fromkeys(form.node for form in forms))
        return Mention(start, end, nodes, "name", bare.rarity, bare.marked, tuple(form.node for form in as_typed))

    @staticmethod
    def _qualified(message: TokenizedMessage, first: int, last: int, forms: list[SurfaceForm]) -> Mention | None:
        """Takes in words of a qualifier beside the name, as in 演员张伟 or "Mercury the planet"."""
        reach: dict[int, tuple[int, int]] = {}
        for form in (form for form in forms if form.qualifier):
            allowed, a, b = form.qualifier | _CONNECTIVES, first, last
            while a and message.keys[a - 1] in allowed:
                a -= 1
            # In Chinese what follows a name is the question, unless it is in brackets.
            if message.text.text.startswith((" ", "(", ","), message.places[last - 1][1]):
                while b < len(message.keys) and message.keys[b] in allowed:
                    b += 1
            while b > last and message.keys[b - 1] in _CONNECTIVES:
                b -= 1
            if len("".join(k for k in message.keys[a:first] + message.keys[last:b] if k not in _CONNECTIVES)) > 1:
                reach[form.node] = (a, b)
        if not reach:
            return None
        widest = max(reach.values(), key=lambda span: span[1] - span[0])
        return message.mention(*widest, tuple(node for node in reach if reach[node] == widest), "name")

    def _parts(
        self, message: TokenizedMessage, hits: list[tuple[int, int, Ints]], named: list[Mention]
    ) -> Iterator[Mention]:
        """Finds the Aurora Desk Lamp in "Aurora", "the Aurora lamp" and "the desk lamp"."""
        found: dict[tuple[int, int], dict[int, None]] = {}
        for first, last, numbers in hits:
            start, end = message.places[first][0], message.places[last - 1][1]
            if len(numbers) > MAX_PART_OF or end - start < 2 or not vocabulary().weight(message.units[last - 1]):
                continue
            if any(mention.start < end and start < mention.end for mention in named):
                continue
            bare = message.mention(first, last, (), "part")
            is_word = self._graph.is_large and not bare.marked and message.text.text[start:end] in vocabulary()
            if bare.rarity < 0.7 or is_word:
                continue
            for form in map(self._index.form, numbers.tolist()):
                b = last
                if form.keys[: last - first] == message.keys[first:last]:
                    while b < len(message.keys) and message.keys[b] in form.keys[b - first :]:
                        b += 1
                found.setdefault((first, b), {})[form.node] = None
        mentions = [message.mention(*span, tuple(nodes), "part") for span, nodes in found.items()]
        return (mention for mention in mentions if not any(mention.within(other) for other in mentions))
