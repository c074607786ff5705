"""Finds entries that are too alike: they have nearly the same question, and different answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from botmux.building.context import BuildContext
from botmux.content.editing.limits import limits_of
from botmux.language.keys import exact_key
from botmux.language.lexicon.antonyms import sides_of
from botmux.language.lexicon.negation import NEGATION
from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.language.stemming import stems
from botmux.language.words import units, words
from botmux.messages import tr
from botmux.search.retrieval.dense import DenseIndex, dense_index
from botmux.v1.content_pb2 import Entry

# The cosines from which two questions are alike: whatever their words, and where one has all the other's content words.
# At these, 18 pairs are named among the 3,128 entries of 115 businesses in the support corpus, which has no duplicates.
_ALIKE, _ALIKE_IF_CONTAINED = 0.9, 0.8
_NEIGHBOURS, _SHOWN, _QUOTED_CHARACTERS = 10, 10, 80


@dataclass(frozen=True, slots=True)
class _Wording:
    terms: frozenset[str]
    numbers: frozenset[str]
    antonyms: frozenset[int]
    negated: bool

    @classmethod
    def of(cls, query: str) -> "_Wording":
        terms = frozenset(units(" ".join(stems(word for word in words(query) if word not in STOP_WORDS))))
        numbers = frozenset(term for term in terms if any(map(str.isdigit, term)))
        return cls(terms, numbers, sides_of(query), bool(NEGATION.search(query)))

    def is_alike(self, other: "_Wording", cosine: float) -> bool:
        """Encoders barely see an antonym, a negation or another number, which is how deliberate siblings differ."""
        opposed = any(side ^ 1 in other.antonyms - self.antonyms for side in self.antonyms)
        if opposed or self.negated != other.negated or self.numbers != other.numbers:
            return False
        return cosine >= (_ALIKE_IF_CONTAINED if self.terms <= other.terms or other.terms <= self.terms else _ALIKE)


def _alike_questions(
    queries: Sequence[str], owners: Sequence[int], context: BuildContext
) -> Iterator[tuple[float, int, int]]:
    """The similarity and the indexes of questions of two entries. Only each question's nearest few are compared."""
    vectors, wording = context.vectors(queries), cache(_Wording.of)
    index, seen = DenseIndex(dense_index(vectors)), dict[str, int]()
    for one, query in enumerate(queries):
        if owners[twin := seen.setdefault(exact_key(query), one)] != owners[one]:
            yield 1, twin, one
        neighbours, cosines = index.search(vectors[one], _NEIGHBOURS)
        for other, cosine in zip(neighbours.tolist(), cosines.tolist(), strict=True):
            is_near = cosine >= _ALIKE_IF_CONTAINED and owners[other] != owners[one]
            if is_near and wording(query).is_alike(wording(queries[other]), cosine):
                yield cosine, min(one, other), max(one, other)


def _quoted(question: str, entry: Entry) -> str:
    line = " ".join(question.split())
    return f'"{line[:_QUOTED_CHARACTERS]}{"…" * (len(line) > _QUOTED_CHARACTERS)}" ({entry.id})'


def alike_entries(entries: Iterable[Entry], context: BuildContext) -> list[str]:
    """Lines for the build's report: a count, and the closest pairs. Empty if there are none."""
    listed = list(entries)
    questions = [question for entry in listed for question in entry.questions]
    owners = [number for number, entry in enumerate(listed) for _ in entry.questions]
    closest: dict[tuple[int, int], tuple[float, int, int]] = {}
    for found in _alike_questions(list(map(context.rewriter.prepare, questions)), owners, context):
        pair = owners[found[1]], owners[found[2]]
        first, second = listed[pair[0]], listed[pair[1]]
        # One question may rightly have an answer for each channel or season.
        if set(first.answers) != set(second.answers) and limits_of(first) == limits_of(second):
            closest[pair] = max(found, closest.get(pair, found))
    if not closest:
        return []
    lines = [
        tr(
            "{count:,} {count:pair of entries is|pairs of entries are} too alike. Merge them, or reword the questions"
            " to say how they differ:",
            count=len(closest),
        )
    ]
    for _, *indexes in sorted(closest.values(), reverse=True)[:_SHOWN]:
        one, other = (_quoted(questions[index], listed[owners[index]]) for index in indexes)
        lines.append(tr("  {one} and {other}", one=one, other=other))
    return lines + [tr("  and {count:,} more", count=len(closest) - _SHOWN)] * (len(closest) > _SHOWN)
