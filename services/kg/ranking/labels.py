"""Compares a question with the names of relations."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.language.folding import fold
from botmux.runtime.release.files import Floats, Ints, read_array, read_json
from botmux.search.retrieval.postings import Postings
from botmux.search.retrieval.ranking import top
from botmux.services.kg.parsing.question import ParsedQuestion

# Similarity features between a relation's label and a question.
SCORES = (
    "literal",  # The share of the label that stands in the question.
    "cued",  # The same, with the lexicon's help.
    "complete",
    "verbatim",
    "similar",  # The share of its words that have a like word in the question.
    "covered",  # By any of these means.
    "cosine",
    "peak",
    "values",  # How like the relation's values some word of the question is.
    "kind_agrees",
    "kind_differs",
)
CUED, COVERED = SCORES.index("cued"), SCORES.index("covered")
_RIVALS, _FEW = 8, 40
_CLAIMED, _DISTINCT = 0.4, 0.5
_PREPOSITIONS = ("of", "by", "in", "for", "with")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def readable(relation: str) -> str:
    """release_year and releaseYear as words."""
    return " ".join(_CAMEL.sub(" ", relation).replace("_", " ").split())


def relation_key(relation: str) -> str:
    """Settings and aliases may spell a relation in any way that has the same key."""
    return fold(readable(relation))


def attribute_term(attribute: int) -> str:
    return f"#{attribute}"


def _strength(cosines: Floats) -> Floats:
    """Unrelated words have a cosine of up to about 0.25."""
    strength: Floats = np.minimum(np.maximum(1.8 * cosines - 0.45, 0), 0.9)
    return strength


@dataclass(frozen=True)
class LabelMatches:
    """A row for each of some relations, from the best of its labels."""

    rows: dict[int, int]
    scores: Floats
    # How far the relation accounts for each word of the question, from 0 to 1.
    explained: Floats


class RelationLabels:
    """A label is a relation's name or alias. Written by building.labels."""

    def __init__(self, folder: Path) -> None:
        about = read_json(folder / "labels.json")
        self._texts: list[str] = about["texts"]
        self._firsts: list[int] = about["firsts"]
        self._gists: dict[str, list[int]] = about["gists"]
        self._distinct: bool = about["distinct"]
        self._postings = Postings.load(folder)
        self._relations = read_array(folder, "relations")
        self._tokens, self._token_weights, self._token_words, self._attributes = (
            read_array(folder, name) for name in ("tokens", "token_weights", "token_words", "attributes")
        )
        self._word_vectors, self._vectors = read_array(folder, "word_vectors"), read_array(folder, "vectors")
        self._values, self._kinds = read_array(folder, "values"), read_array(folder, "kinds")

    def profiles(self) -> Floats:
        """For each relation, the vectors of its name and of its values, and their kind."""
        return np.hstack([self._vectors[self._firsts[:-1]], self._values, self._kinds])

    def spelled_by(self, question: ParsedQuestion) -> list[int]:
        """The relations with a label that is all that the question says."""
        spaced = f" {' '.join(question.tokens)} "
        return [int(self._relations[n]) for n in self._gists.get(question.gist, ()) if self._texts[n] in spaced]

    def suits(self, relation: int, question: ParsedQuestion) -> bool:
        """Whether its values are of the kind that the question asks for, if it asks for one."""
        return not question.kinds.any() or bool(self._kinds[relation] @ question.kinds >= 0.5)

    def likely(self, question: ParsedQuestion) -> list[int]:
        """Relations that the question may be about, whether or not its entity has them."""
        if len(self._texts) <= _FEW:
            return list(range(len(self._firsts) - 1))
        terms = dict.fromkeys([*question.tokens, *(attribute_term(cue.attribute) for cue in question.cues)])
        likely: list[int] = self._relations[top(self._postings.scores(terms), _RIVALS, above=0)].tolist()
        return likely

    def match(self, question: ParsedQuestion, relations: Iterable[int] = ()) -> LabelMatches:
        asked = dict.fromkeys(relations)
        wanted = list(dict.fromkeys([*asked, *self.likely(question)]))
        labels = np.array([n for r in wanted for n in range(self._firsts[r], self._firsts[r + 1])], np.intp)
        scores, explained = self._compare(question, labels)
        if len(labels) > len(wanted):
            merit = (scores[:, COVERED] * (1 + explained @ question.weights)).tolist()
            best, first = [], 0
            for relation in wanted:
                count = self._firsts[relation + 1] - self._firsts[relation]
                best.append(max(range(first, first + count), key=merit.__getitem__))
                first += count
            scores, explained = scores[best], explained[best]
        # A word that matches one relation exactly is weak evidence for another that is only similar. In a graph with
        # many relations some are synonyms, so there only the requested relations can claim a word.
        claimants = len(wanted) if len(self._texts) <= _FEW else len(asked)
        claimed = ((explained >= 1) & (scores[:, CUED, None] >= 0.5))[:claimants].any(0)
        explained = np.where(claimed & (explained < 1), _CLAIMED * explained, explained)
        return LabelMatches({relation: row for row, relation in enumerate(wanted)}, scores, explained)

    def _compare(self, question: ParsedQuestion, labels: Ints) -> tuple[Floats, Floats]:
        """The arrays here run over labels, then their tokens, then the question's tokens, cues or words."""
        weights, relations = self._token_weights[labels], self._relations[labels]
        terms, cues = self._postings.terms, question.cues
        owned = np.array(question.owners)[:, None] == np.arange(len(question.words))
        same = self._tokens[labels][:, :, None] == np.array([terms.get(token, -2) for token in question.tokens])
        attributes = self._attributes[labels].T[:, None]
        # Reducing over the first axis is far quicker than over a short inner one.
        hit = (attributes == np.array([cue.attribute for cue in cues], np.int16)[:, None, None]).any(0).T
        spans = np.zeros((len(cues), len(question.tokens)), np.bool_)
        for row, cue in enumerate(cues):
            spans[row, cue.start : cue.end] = True
        words = self._token_words[labels]
        cosines = (self._word_vectors[words.ravel()] @ question.vectors.T).reshape(*words.shape, -1)
        phrasal = [cue.names and question.tokens[cue.end - 1] in _PREPOSITIONS for cue in cues]
        if any(phrasal):
            # The "made" of "made of" says nothing for "made by".
            taken = (~hit.any(1) & phrasal) @ spans
            same &= ~taken[:, None]
            cosines *= ~(taken @ owned)[:, None]
        overall = self._vectors[labels] @ question.vector
        if self._distinct and cues:
            # The lexicon knows both 有货 and 品类, as two attributes, so their likeness is discounted.
            elsewhere = (spans.any(0) & ~(hit.any(1) @ spans)) @ owned
            known = attributes[0, 0].T >= 0
            cosines *= 1 - _DISTINCT * (known[:, :, None] & elsewhere[:, None])
            overall *= 1 - known.any(1) * (elsewhere @ question.weights) / (question.weights.sum() + 0.1)
        literal = same.any(2)
        cued, accounted = literal | hit.any(2), same.any(1) | (hit.any(1) @ spans)
        nearest = cosines.max(2)
        asked, kinds = question.kinds, self._kinds[relations]
        agrees = (kinds * asked).max(1)
        cued_share = (cued * weights).sum(1)
        spaced = f" {' '.join(question.tokens)} "
        columns = [
            (literal * weights).sum(1),
            cued_share,
            cued_share > 0.9,
            [self._texts[label] in spaced for label in labels.tolist()],
            (nearest * weights).sum(1),
            (np.maximum(cued, _strength(nearest)) * weights).sum(1),
            overall,
            nearest.max(1),
            (self._values[relations] @ question.vectors.T).max(1),
            agrees,
            asked.max() * (1 - agrees) * (0.5 + 0.5 * kinds.max(1)),
        ]
        explained = np.maximum(accounted @ (owned / owned.sum(0)), _strength(cosines.max(1)))
        return np.array(columns, np.float32).T, explained.astype(np.float32)
