"""Reads a question about a set of things: "how many black lamps are under $50", 最便宜的台灯."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from botmux.language.lexicon.negation import EXCLUSION
from botmux.language.stemming import singular, stem
from botmux.language.values.found import Span, blanked
from botmux.language.values.quantities import Quantity, find_quantities
from botmux.services.kg.answering.lookups import COUNTING
from botmux.services.kg.linking.mentions import Family, Links, Mention
from botmux.services.kg.parsing.bounds import Bound, bound_of, find_bounds
from botmux.services.kg.parsing.degrees import Degree, Degrees
from botmux.services.kg.parsing.question import without_courtesies
from botmux.services.kg.parsing.remainder import Remainder
from botmux.services.kg.parsing.vocabulary import LIGHT_WEIGHT, vocabulary
from botmux.services.kg.ranking.ranker import PathRanker
from botmux.services.kg.store.graph import Graph
from botmux.services.kg.store.measures import Measures

_LISTING = re.compile(
    r"哪[些个款几家种一]|有什么|有没有|列出|推荐|有\w+吗"
    r"|\b(?:which|list|show|any|what (?!is|was|about)\w+|you (?:have|sell))\b"
)
_WHICH = re.compile(r"哪[些几]|列出|\b(?:which|list)\b")
# "How many rooms can I book" is about the customer's case, not about the sheet.
_PERSONAL = re.compile(r"\b(?:i|my|we|our|can|may|should|need|left)\b|我|能|可以|要|剩")
_WHAT = re.compile(r"^(?:\W*what|.*有(?:什么|啥))")
_CHOOSING = re.compile(r"[哪谁]|\b(?:which|who|one|product|item)s?\b")
_EITHER = re.compile(r"\bor\b|或")
_THAN = re.compile(r" than (?:the )?$|比$")
_MAX_TOP, _SURE_CLASS = 20, 200
# In a graph of films "movies" means any subject, even if a few titles end in that word.
_CLASS_SHARE = 0.1
_NOT_THE_SHEET = 0.3


@dataclass(frozen=True, slots=True)
class ValueFilter:
    """The things that have this value, or that have the relation but not this value."""

    relation: int
    values: tuple[int, ...]
    negated: bool = False


@dataclass
class Conditions:
    having: list[ValueFilter] = field(default_factory=list)
    family: Family | None = None
    # The sheet whose rows are asked about.
    sheet: int | None = None
    bounds: list[tuple[int, Bound]] = field(default_factory=list)
    # The relation to rank by, 1 for the greatest or -1 for the least, and how many are wanted.
    ranking: tuple[int, int, int] | None = None
    # A relation to report of the winner, as in "who makes the cheapest lamp".
    reported: int | None = None
    counted: bool = False
    # Whether some condition is a common word that may be a name only by chance.
    doubtful: bool = False
    # By how much of the message the parse accounts for.
    confidence: float = 0.0

    @property
    def is_plain(self) -> bool:
        """Whether it has only positive value filters, in which case a single path may answer it too."""
        return not (self.bounds or self.ranking or any(having.negated for having in self.having))


def _overlap(span: Span, others: list[Span]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)


class ConditionParser:
    def __init__(self, ranker: PathRanker, measures: Measures, degrees: Degrees) -> None:
        self._ranker, self._measures, self._degrees = ranker, measures, degrees
        self._graph: Graph = ranker.graph
        relations = list(enumerate(self._graph.relations))
        self._measured = [number for number, relation in relations if relation.dimensions]
        self._nouns = {singular(noun) for sheet in self._graph.sheets for noun in sheet.nouns}
        self._flags = [number for number, relation in relations if relation.yes]

    def read(self, links: Links, plain: bool) -> Conditions | None:
        """The question's conditions, or None if some of its words are not accounted for.

        A question about a sheet may have one such word, which costs most of the confidence. With `plain`, a question
        with only value filters is parsed too.
        """
        mentions = links.disjoint()
        things = [m for m in mentions if m.rarity > 1 and m.how != "part" and self._is_thing(m)]
        text = blanked(links.text.text, ((m.start, m.end) for m in things))
        degree = self._degrees.find(text)
        bounds = find_bounds(text)
        if degree and _overlap(degree.span, [bound.span for bound in bounds]):
            degree = self._degrees.find(blanked(text, (bound.span for bound in bounds)))
        counted = bool(COUNTING.search(text))
        graded = degree and (degree.superlative or " than " in text or "比" in text)
        if not (bounds or graded or counted or _LISTING.search(text)):
            return None
        spans = [bound.span for bound in bounds] + ([degree.span] if degree else [])
        pivot = self._pivot(links.text.text, mentions) if degree and not degree.superlative else None
        if pivot:
            spans.append((pivot.start, pivot.end))
        if any(thing is not pivot for thing in things):
            return None
        wanted = self._how_many(blanked(text, spans)) if degree and degree.superlative else None
        spans += [(wanted.start, wanted.end)] if wanted else []
        negation = EXCLUSION.search(blanked(text, spans))
        if not (plain or bounds or degree or negation):
            return None
        spans += [negation.span()] if negation else []
        values = [m for m in mentions if not _overlap((m.start, m.end), spans) and self._is_value(m, links)]
        spans += [(m.start, m.end) for m in values]
        found = Conditions(family=self._family(links, spans), counted=counted)
        spans += [(found.family.start, found.family.end)] if found.family else []
        rest = Remainder(self._ranker, blanked(text, spans))
        found.sheet = rest.take_sheet()
        graded_by = self._graded_by(blanked(text, spans), degree, rest, found) if degree else []
        if not self._measure(found, rest, bounds, degree, graded_by, pivot, int(wanted.value) if wanted else 1):
            return None
        negated = next((m for m in values if negation and m.start >= negation.end()), None)
        found.having = [self._having(mention, rest, mention is negated) for mention in values]
        if _EITHER.search(blanked(text, spans)):
            # "Black or white" is one condition. Any other "or" is not understood.
            last = found.having[-2:]
            if len(last) < 2 or last[0].relation != last[1].relation or len(bounds) > 1:
                return None
            if not _EITHER.search(text, values[-2].end, values[-1].start):
                return None
            found.having[-2:] = [ValueFilter(last[0].relation, last[0].values + last[1].values, last[0].negated)]
        while (flag := rest.take(self._flags)) is not None:
            yes = tuple(self._graph.relations[flag].yes or ())
            found.having.append(ValueFilter(flag, yes, bool(negation) and not any(h.negated for h in found.having)))
        if negation and not any(having.negated for having in found.having):
            return None
        if found.ranking and not rest.is_consumed:
            found.reported = rest.take(rest.likely_relations())
        sizes = [max(self._steps_back(m).values()) for m in values if not m.marked]
        sizes += [len(found.family.forms)] if found.family else []
        found.doubtful = self._graph.is_large and any(size < _SURE_CLASS for size in sizes)
        if found.doubtful and (min(sizes) < 2 or (found.is_plain and not counted and not _WHICH.search(text))):
            return None
        found.confidence = rest.confidence
        if not (found.having or found.bounds or found.ranking):
            asks_all = found.sheet is not None and (counted or _WHICH.search(text) or _WHAT.search(text))
            if not (found.family or asks_all) or not rest.is_consumed:
                return None
            found.confidence *= _NOT_THE_SHEET if _PERSONAL.search(without_courtesies(text)) else 1
        elif degree and not (found.having or found.family or found.sheet is not None or _CHOOSING.search(text)):
            # "What is the maximum weight" asks for a limit, and "what is the cheapest" for a thing.
            found.confidence *= 1 if pivot or degree.meanings[0][0] == "price" else _NOT_THE_SHEET
        allowed = bool(self._graph.sheets) and not found.is_plain
        return found if rest.left_over <= allowed and (plain or not found.is_plain) else None

    def _is_thing(self, mention: Mention) -> bool:
        """Whether the mention is never the object of a fact, and so cannot be a filter's value."""
        return not any(step & 1 for node in mention.nodes for step in self._graph.steps(node))

    def _means_anything(self, word: str, members: int) -> bool:
        if vocabulary().weight(word) <= LIGHT_WEIGHT:
            return True
        return stem(word) in self._ranker.phrasing.familiar and members < _CLASS_SHARE * self._graph.subject_count

    def _steps_back(self, mention: Mention) -> dict[int, int]:
        """The relations that it is a value of, and of how many things."""
        counts: dict[int, int] = {}
        for node in mention.nodes:
            for step, count in self._graph.steps(node).items():
                if step & 1 and self._graph.relations[step >> 1].yes is None:
                    counts[step >> 1] = counts.get(step >> 1, 0) + count
        return counts

    def _is_value(self, mention: Mention, links: Links) -> bool:
        counts = self._steps_back(mention)
        if not counts or (mention.how == "part" and any(f.end == mention.end for f in links.families)):
            return False
        return not self._means_anything(links.text.text[mention.start : mention.end], max(counts.values()))

    def _having(self, mention: Mention, rest: Remainder, negated: bool) -> ValueFilter:
        counts = self._steps_back(mention)
        named = rest.take(counts)
        return ValueFilter(max(counts, key=counts.__getitem__) if named is None else named, mention.nodes, negated)

    def _family(self, links: Links, taken: list[Span]) -> Family | None:
        free = [
            family
            for family in links.families
            if not _overlap((family.start, family.end), taken)
            and singular(links.text.text[family.start : family.end]) not in self._nouns
            and not self._means_anything(links.text.text[family.start : family.end], len(family.forms))
        ]
        return max(free, key=lambda family: family.end - family.start, default=None)

    @staticmethod
    def _how_many(text: str) -> Quantity | None:
        plain = (q for q in find_quantities(text) if not q.dimension and q.value in range(2, _MAX_TOP + 1))
        return next(plain, None)

    def _pivot(self, text: str, mentions: list[Mention]) -> Mention | Quantity | None:
        """What "cheaper than" or 比 compares with."""
        named = [m for m in mentions if len(m.nodes) == 1 and self._graph.is_subject(m.nodes[0])]
        choices: list[Mention | Quantity] = [*named, *find_quantities(text)]
        return next((choice for choice in choices if _THAN.search(text, 0, choice.start)), None)

    def _columns(self, found: Conditions) -> list[int]:
        own = None if found.sheet is None else self._graph.sheets[found.sheet].relations
        return [relation for relation in self._measured if own is None or relation in own]

    def _graded_by(self, text: str, degree: Degree, rest: Remainder, found: Conditions) -> list[int]:
        """The relations that a degree may be about. In 容量最大的多少钱 it is the one beside it, and not the price."""
        (start, end), columns = degree.span, self._columns(found)
        beside = " ".join(text[end:].split()[:2]) if text.isascii() else text[:start]
        named = Remainder(self._ranker, beside).take(columns)
        return [named] if named is not None else rest.implied_by(degree, columns) or columns

    def _measure(
        self,
        found: Conditions,
        rest: Remainder,
        bounds: list[Bound],
        degree: Degree | None,
        graded_by: Sequence[int],
        pivot: Mention | Quantity | None,
        wanted: int,
    ) -> bool:
        """Finds the relation of each bound and of the degree."""
        for bound in bounds:
            if not (measure := rest.take_measure(self._columns(found), None, bound.dimension)):
                return False
            found.bounds.append((measure[0], bound))
        if degree is None:
            return True
        if not (measure := rest.take_measure(graded_by, degree)):
            return False
        if degree.superlative:
            found.ranking = (*measure, wanted)
            return True
        if pivot is None:
            return False
        limit = self._measures.of(pivot.nodes[0], measure[0]) if isinstance(pivot, Mention) else pivot
        if limit:
            found.bounds.append((measure[0], bound_of(">" if measure[1] > 0 else "<", limit, degree.span)))
        return limit is not None
