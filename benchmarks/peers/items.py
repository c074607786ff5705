"""A bot folder's content in the forms that the peers take. botmux's own readers parse the files for them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from botmux.building.context import Content
from botmux.language.detection import detect_language
from botmux.search.evidence_text import pieces_of
from botmux.services.kg.builder import GraphContent
from botmux.services.kg.building.facts import Facts
from botmux.services.kg.ranking.labels import readable
from botmux.v1.answer_pb2 import Candidate, Citation

# With this many questions an entry is known by those alone. Small talk's replies say little of what was asked.
_ENOUGH_QUESTIONS = {"faq": 4, "chitchat": 2}
_PART_NUMBER = re.compile(r" \(\d+\)$")


@dataclass(frozen=True)
class Item:
    """An entry, a task, a section of a document or a cell of a sheet."""

    # What a peer is taken to have said when it picks this.
    candidate: Candidate
    # An entry's questions, a task's examples, a section's headings, or a cell's row and column.
    questions: tuple[str, ...]
    text: str

    @property
    def utterances(self) -> list[str]:
        return [*self.questions, *(pieces_of(self.text) if self.text else ())]

    @property
    def documents(self) -> list[str]:
        """The text goes with the first question. Any other question is a document of its own."""
        if self.candidate.bot == "kg":
            return [self.text]
        return ["\n".join((*self.questions[:1], self.text)).strip(), *self.questions[1:]]


def _cells(facts: Facts) -> Iterator[Item]:
    for (subject, relation), triples in groupby(facts.triples.tolist(), lambda triple: (triple[0], triple[1])):
        rows = [facts.names[subject], *facts.aliases.get(subject, ())]
        columns = [readable(facts.relations[relation]), *facts.relation_aliases.get(relation, ())]
        values = [facts.names[triple[2]] for triple in triples]
        text = f"{' / '.join(rows)}, {' / '.join(columns)}: {', '.join(values)}"
        questions = dict.fromkeys([*(f"{row} {columns[0]}" for row in rows), *(f"{rows[0]} {c}" for c in columns)])
        # The cell names its row, so it also answers "which one has this value?".
        yield Item(Candidate(bot="kg", text=text, values=[*values, rows[0]]), tuple(questions), text)


def items_of(content: Content) -> Iterator[Item]:
    if isinstance(content, GraphContent):
        yield from _cells(content.facts)
        return
    for one in content.items():
        if one.bot == "reader":
            citation = Citation(heading=_PART_NUMBER.sub("", one.id))
            # A file that is only numbered has no title to go by.
            titles = tuple(filter(detect_language, one.questions))
            yield Item(Candidate(bot=one.bot, text=one.text, citation=citation), titles, one.text)
        elif one.bot == "task":
            yield Item(Candidate(bot=one.bot, id=one.id), tuple(dict.fromkeys((*one.questions, one.title))), "")
        else:
            text = one.text if len(one.questions) < _ENOUGH_QUESTIONS[one.bot] else ""
            yield Item(Candidate(bot=one.bot, id=one.id, text=one.text), tuple(one.questions), text)
