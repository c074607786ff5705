"""Answers "what is the difference between them" with the columns in which some entities differ."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from babel.lists import format_list

from botmux.language.values.found import blanked
from botmux.services.kg.answering.answers import Answer
from botmux.services.kg.answering.lookups import Lookups
from botmux.services.kg.answering.verbalizer import sentence
from botmux.services.kg.linking.mentions import Links
from botmux.services.kg.parsing.remainder import Remainder
from botmux.services.kg.store.graph import Graph

MAX_COMPARED = 6
_DIFFERENCE = re.compile(
    r"\b(?:diff(?:ers?|erent|erences?)?|compared?|comparison|vs|versus)\b|区别|差别|差异|不同|不一样|对比|比较一?下|差在"
)
_THEM = re.compile(r"\b(?:two|three)\b|[这那它他]?[两俩二三几][个款种者]?")


@dataclass(frozen=True)
class Differences:
    graph: Graph
    lookups: Lookups

    def answer(self, links: Links, discussed: Iterable[int], language: str) -> Answer | None:
        """With fewer than two entities named, those last discussed are meant, or else all of a sheet."""
        text = links.text.text
        if not _DIFFERENCE.search(text):
            return None
        named = [m for m in links.with_loose().disjoint() if all(map(self.graph.is_subject, m.nodes))]
        # A part that several rows share names them all, unless the message picks some out.
        things = named or [m for m in links.mentions if m.how == "part"][:1]
        picked = [m for m in things if len(m.nodes) == 1] or things
        left = _THEM.sub(" ", _DIFFERENCE.sub(" ", blanked(text, ((m.start, m.end) for m in things))))
        rest = Remainder(self.lookups.ranker, left)
        sheet = rest.take_sheet()
        nodes = list(dict.fromkeys(node for mention in picked for node in mention.nodes))
        recent = list(discussed)
        if len(nodes) == 1:
            nodes = [node for node in recent if node not in nodes][:1] + nodes
        elif not nodes:
            nodes = recent if len(recent) > 1 or sheet is None else self.graph.sheets[sheet].rows
        if not 1 < len(nodes) <= MAX_COMPARED:
            return None
        shared = [
            s >> 1 for s in self.graph.steps(nodes[0]) if not s & 1 and all(self.graph.count(n, s) for n in nodes)
        ]
        asked = rest.take(shared)
        if not shared or not rest.is_consumed:
            return None
        return self._table(nodes, shared if asked is None else [asked], asked is not None, rest.confidence, language)

    def _table(self, nodes: list[int], relations: list[int], asked: bool, confidence: float, language: str) -> Answer:
        """A line for each column that differs, or for the one that was asked about."""
        graph, say = self.graph, self.lookups.verbalizer
        cells = {r: [graph.neighbours(node, 2 * r, say.max_listed) for node in nodes] for r in relations}
        differing = [r for r in relations if asked or any(cell != cells[r][0] for cell in cells[r])]
        names = [graph.names[node] for node in nodes]
        triples = [(n, r, v) for r in differing or relations for n, c in zip(nodes, cells[r], strict=True) for v in c]
        both, (colon, comma, semicolon) = say.listed(names, len(names), language), (": ", ", ", "; ")
        if language == "zh":
            both, colon, comma, semicolon = format_list(names, locale="zh"), "：", "、", "；"
            question, same = f"{both}有什么区别？", f"{both}的各项信息都相同。"
        else:
            question, same = f"What is the difference between {both}?", f"{both} are the same in every listed detail."
        lines = [
            f"{say.label(r).text[:1].upper()}{say.label(r).text[1:]}{colon}"
            + semicolon.join(
                f"{name} {comma.join(say.value(value, r) for value in cell)}"
                if language == "zh"
                else f"{comma.join(say.value(value, r) for value in cell)} for {name}"
                for name, cell in zip(names, cells[r], strict=True)
            )
            for r in differing
        ]
        text = "\n".join(sentence(line, language) for line in lines) or same
        values = [graph.names[value] for _, _, value in triples]
        return Answer(text, values, triples, confidence, question="" if asked else question, computed=True)
