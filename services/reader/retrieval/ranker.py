"""Ranks the quotes of the passages that were found, by the question's words alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.language.detection import Language
from botmux.language.lexicon.questions import QuestionType
from botmux.language.words import UNIT
from botmux.runtime.release.files import Floats
from botmux.search.models.onnx_model import OnnxModel
from botmux.services.reader.retrieval.passages import KeyedPassage
from botmux.services.reader.retrieval.question import FACTOID, ReaderQuery
from botmux.services.reader.retrieval.rarity import Rarity
from botmux.services.reader.retrieval.terms import FUNCTION_KEYS, key_of, units_of

PASSAGES = 5
_MAX_QUOTES = 60
# The weight of a word that occurs only in the heading above a sentence.
_IN_SECTION = 0.8
_USUAL_LENGTH = 20
# Log-odds for a list whose heading the question names. The trees learned from text with neither lists nor headings.
_NAMED_LIST = 1.0
_DIGIT = re.compile(r"\d")
_DATE = re.compile(
    r" (?:1\d|20)\d\ds? |\d [年月日世]| (?:januari|februari|april|june|juli|august|\w+ember?|octob|centuri) "
)
_CAUSE = re.compile(r"因|由于|为了|所以|以致|导致| (?:becaus|due|sinc|so|therefor) ")
_PLACE = re.compile(r"位于|[省市县区国州镇岛洲]|分布")
_NAMING = re.compile(r"[称名叫]")
_REFERS_BACK = re.compile(r"[他她它其该这此牠]| (?:he|she|it|they|this|these|his|her|their) ")


@dataclass(frozen=True, slots=True)
class Quote:
    keyed: KeyedPassage
    index: int
    # The log-odds that it holds the answer, against "no answer in the documents".
    score: float

    @property
    def text(self) -> str:
        return self.keyed.passage.quotes[self.index]

    @property
    def place(self) -> tuple[int, int]:
        """Orders quotes as they stand in the documents."""
        return self.keyed.number, self.index

    @property
    def length(self) -> int:
        """In words and Chinese characters."""
        return len(UNIT.findall(self.text))


def held(words: Sequence[str], keys: Sequence[str]) -> Floats:
    """[keys, words]: 1 where the key holds the word."""
    return np.array([word in key for key in keys for word in words], np.float32).reshape(len(keys), len(words))


def _nearly_held(words: Sequence[str], keys: Sequence[str]) -> Floats:
    """As `held`, with partial credit for a stem's prefix, or for some of a Chinese word's characters."""
    marks = held(words, keys)
    for column, word in enumerate(words):
        if " " not in word and len(word) > 1:
            marks[:, column] = np.maximum(marks[:, column], 0.6 * held(word, keys).mean(1))
        elif len(word) > 6 and word.strip().isalpha():
            marks[:, column] = np.maximum(marks[:, column], 0.6 * held([word[:6]], keys)[:, 0])
    return marks


def _coverage(marks: Floats, weights: Floats, passages: Sequence[KeyedPassage]) -> list[Floats]:
    """Columns that say how much of the question a quote covers. `marks` has rows for titles, sections and quotes."""
    sizes = [len(keyed.quotes) for keyed in passages]
    owner, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum([0, *sizes[:-1]])
    title, section, own = marks[owner], marks[len(sizes) + owner], marks[2 * len(sizes) :]
    share = np.array([1 if keyed.passage.kind == "list" else _IN_SECTION for keyed in passages])[owner, None]
    own = np.maximum(own, share * section)
    with_title = np.maximum(own, title)
    passage = np.maximum.reduceat(with_title, starts)[owner]
    total, rest = weights.sum() + 1e-3, weights * (1 - title)
    rest_total = rest.sum(1) + 1e-3
    # A local IDF: a word in many sentences of a passage does not tell them apart.
    local = (rest + 0.2 * weights * title) / np.maximum(1, np.add.reduceat(own, starts)[owner]) ** 0.7
    missing = weights * (1 - with_title)
    same = (owner[1:] == owner[:-1])[:, None]
    previous, following = np.zeros_like(own), np.zeros_like(own)
    previous[1:], following[:-1] = own[:-1] * same, own[1:] * same
    compared = [
        own @ weights / total,
        with_title @ weights / total,
        (own * rest).sum(1) / rest_total,
        (own * local).sum(1) / total,
        passage @ weights / total,
    ]
    return [
        *compared,
        *(_lead(column) for column in compared[:4]),
        _lead(compared[4][starts])[owner],
        *(column - np.maximum.reduceat(column, starts)[owner] for column in compared[2:4]),
        title @ weights / total,
        (passage * rest).sum(1) / rest_total,
        rest_total,
        (own * rest).sum(1),
        passage @ weights,
        missing.max(1, initial=0),
        ((1 - passage) * weights).max(1, initial=0),
        (own * weights).max(1, initial=0),
        (previous * missing).sum(1) / total,
        (following * missing).sum(1) / total,
        (previous * rest).sum(1) / rest_total,
    ]


def _lead(values: Floats) -> Floats:
    """How far each is ahead of the best of the others."""
    second, best = sorted([0, *values.tolist()])[-2:]
    lead: Floats = values - np.where(values == best, second, best)
    return lead


def _run(units: Sequence[str], key: str, backwards: bool) -> int:
    """How many of the units next to the question word stand together in the key."""
    count = 0
    while count < min(len(units), 8) and "".join(units[-count - 1 :] if backwards else units[: count + 1]) in key:
        count += 1
    return count


def _named(heading: str, question: ReaderQuery) -> float:
    """The share of a heading that the question has."""
    units = [unit for unit in units_of(heading) if unit != "|" and unit not in FUNCTION_KEYS]
    return sum(unit in question.key for unit in units) / (len(units) or 1)


def features(question: ReaderQuery, passages: Sequence[KeyedPassage], rarity: Rarity, language: Language) -> Floats:
    """A row for each quote. English has only the columns that mean the same in any language."""
    quotes = [key for keyed in passages for key in keyed.quotes]
    keys = [*(keyed.title for keyed in passages), *(keyed.section for keyed in passages), *quotes]
    weights = rarity.of_words(question.words)
    columns = _coverage(_nearly_held(question.words, keys), weights, passages)
    before, after = units_of(key_of(question.before)), units_of(key_of(question.after).rstrip("|"))
    rows = []
    for rank, keyed in enumerate(passages):
        named = _named(keyed.title, question)
        for index, key in enumerate(keyed.quotes):
            # The models learned from prose, so a row or a list is not judged by its length or its place.
            is_prose = keyed.passage.kind == "text"
            spaces = key.count(" ")
            length = (len(key) / 1.7 if keyed.language == "zh" else spaces / 2) if is_prose else _USUAL_LENGTH
            row = [rank, named, question.asks, len(weights), length, index * is_prose, bool(_REFERS_BACK.match(key))]
            row += [
                question.asks == QuestionType.NUMBER and not _DIGIT.search(key),
                question.asks == QuestionType.WHEN and not _DATE.search(key),
            ]
            row.append(question.asks == QuestionType.WHY and bool(_CAUSE.search(key)))
            if language == "zh":
                row += [_run(before, key, True), _run(after, key, False), len(before), len(after)]
                row += [question.focus in key, question.focus[-1:] in key, keyed.title in key, key.count("|")]
                row += [bool(_PLACE.search(key)), bool(_NAMING.search(key)), bool(_DATE.search(key)), "是" in key]
                row += [keyed.passage.quotes[index].count("、"), len(keyed.quotes) - index]
            rows.append(row)
    if language == "zh":
        for terms in (
            [t for t in question.terms if len(t) == 1 or " " in t],
            [t for t in question.terms if len(t) > 1],
        ):
            columns += _coverage(held(terms, keys), np.array(list(map(rarity.of_term, terms)), np.float32), passages)
    return np.concatenate([np.array(columns).T, rows], 1, dtype=np.float32)


def within_limit(passages: Sequence[KeyedPassage]) -> Sequence[KeyedPassage]:
    """The first passages, as many as can be ranked quickly."""
    return passages[: max(1, int((np.cumsum([len(keyed.quotes) for keyed in passages]) <= _MAX_QUOTES).sum()))]


def probabilities(scores: Sequence[float] | Floats) -> Floats:
    """A softmax with a "no answer" option of score 0, which takes the remaining probability."""
    odds = np.exp(np.minimum(scores, 50, dtype=np.float64))
    shares: Floats = (odds / (1 + odds.sum())).astype(np.float32)
    return shares


class QuoteRanker:
    """Boosted trees, trained by scripts/train_reader_ranker.py."""

    def __init__(self, folder: Path, languages: Sequence[Language]) -> None:
        self._models = {language: OnnxModel(folder / f"ranker-{language}.onnx") for language in languages}

    def rank(self, question: ReaderQuery, passages: Sequence[KeyedPassage], rarity: Rarity) -> list[Quote]:
        """Best first."""
        passages = within_limit(passages)
        language = passages[0].language
        scores = self._models[language].run(features=features(question, passages, rarity, language))[0][:, 0]
        places = [(keyed, index) for keyed in passages for index in range(len(keyed.quotes))]
        for row, (keyed, _) in enumerate(places):
            if keyed.passage.kind == "list" and question.asks not in FACTOID:
                scores[row] += _NAMED_LIST * _named(keyed.section.rpartition("|")[2], question)
        return [Quote(places[row][0], places[row][1], float(scores[row])) for row in np.argsort(-scores, kind="stable")]
