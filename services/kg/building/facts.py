"""The graph as it is read, before anything is stored."""

from array import array
from dataclasses import dataclass

import numpy as np

from botmux.errors import ContentError, Place
from botmux.messages import tr
from botmux.runtime.release.files import Ints
from botmux.services.kg.store.graph import Sheet

MAX_TRIPLES = 5_000_000
MAX_RELATIONS = 20_000
MAX_RELATION_CHARACTERS = 200


@dataclass(frozen=True)
class Facts:
    # Subjects and objects are nodes alike, numbered in the order in which the content first names them.
    names: list[str]
    relations: list[str]
    # Distinct rows of subject, relation and object, sorted.
    triples: Ints
    aliases: dict[int, list[str]]
    relation_aliases: dict[int, list[str]]
    sheets: list[Sheet]


class FactList:
    """Collects what the files say."""

    def __init__(self) -> None:
        self.nodes: dict[str, int] = {}
        self.relations: dict[str, int] = {}
        self.aliases: dict[int, list[str]] = {}
        self.relation_aliases: dict[int, list[str]] = {}
        self.sheets: list[Sheet] = []
        self._numbers = array("i")

    @property
    def count(self) -> int:
        return len(self._numbers) // 3

    def add(self, subject: str, relation: str, value: str) -> None:
        nodes, relations = self.nodes, self.relations
        # Fixed-width exports pad with NULs, which would make a second entity of the same name.
        subject, relation, value = (text.rstrip("\0") or text for text in (subject, relation, value))
        self._numbers.extend(
            (
                nodes.setdefault(subject, len(nodes)),
                relations.setdefault(relation, len(relations)),
                nodes.setdefault(value, len(nodes)),
            )
        )

    def is_within_limits(self, relation: str) -> bool:
        small = self.count <= MAX_TRIPLES and len(self.relations) <= MAX_RELATIONS
        return small and len(relation) <= MAX_RELATION_CHARACTERS

    @staticmethod
    def over_limit(place: Place | str) -> ContentError:
        return ContentError(
            place,
            tr(
                "over the limit of {limit:,} facts, {max_relations:,} relations or {max_relation_characters}"
                " characters in a relation's name.",
                limit=MAX_TRIPLES,
                max_relations=MAX_RELATIONS,
                max_relation_characters=MAX_RELATION_CHARACTERS,
            ),
        )

    def facts(self) -> Facts:
        triples = np.array(self._numbers, np.int32).reshape(-1, 3)
        triples = triples[np.lexsort(triples.T[::-1])]
        triples = triples[np.diff(triples, axis=0, prepend=-1).any(1)]
        return Facts(list(self.nodes), list(self.relations), triples, self.aliases, self.relation_aliases, self.sheets)
