"""The training cases that the reader's two scripts share.

The data folder holds corpora/cmrc2018-trial.json and corpora/drcd-dev.json, in SQuAD's format, and
packs/massive-zh/bot/faq.csv, whose questions stand for messages that are meant for other bots.
"""

import csv
import random
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from botmux.content.settings.reader import RetrievalSettings
from botmux.language.analysis import Analyzer
from botmux.language.detection import Language
from botmux.language.rewriting import Rewriter
from botmux.runtime.release.files import Floats, read_json
from botmux.services.reader.building.blocks import Block, tidy
from botmux.services.reader.building.index import write_index
from botmux.services.reader.building.keys import with_keys
from botmux.services.reader.building.structure import passages_of
from botmux.services.reader.retrieval.passages import KeyedPassage
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import PASSAGES, features, within_limit
from botmux.services.reader.retrieval.search import Searcher

CORPORA = ("cmrc2018-trial", "drcd-dev")
FOLDS = 4
LANGUAGES: tuple[Language, ...] = ("zh", "en")
_PARAGRAPHS_LEFT_OUT = 0.15
_ANSWERS_LEFT_OUT = 0.08
_OFF_TOPIC = 0.15
_SMALL_COLLECTION = 12


@dataclass(frozen=True)
class Asked:
    text: str
    answers: tuple[str, ...]
    corpus: str
    # Questions about one document share a fold.
    fold: int
    # The sentence that holds the answer, and where the answer starts in it.
    sentence: str = ""
    start: int = 0


@dataclass(frozen=True)
class Paragraph:
    title: str
    passages: list[KeyedPassage]
    asked: list[Asked]


@dataclass(frozen=True)
class ReaderCase:
    """A question put to one collection. The arrays have a row for each quote of the passages."""

    asked: Asked
    question: ReaderQuery
    passages: Sequence[KeyedPassage]
    features: dict[Language, Floats]
    right: Floats


def read_paragraphs(data: Path) -> Iterator[Paragraph]:
    prepare = Rewriter({}).prepare
    for corpus in CORPORA:
        for article in read_json(data / "corpora" / f"{corpus}.json")["data"]:
            title = article["title"]
            for paragraph in article["paragraphs"]:
                text = paragraph["context"]
                passages = passages_of(title, [Block("heading", title), Block("text", tidy(text))])
                asked = []
                for pair in paragraph["qas"]:
                    answers = tuple(tidy(answer["text"]).rstrip("。") for answer in pair["answers"])
                    at = pair["answers"][0]["answer_start"]
                    holding = [
                        (abs(text.find(quote[:20]) + start - at), quote, start)
                        for passage in passages
                        for quote in passage.quotes
                        for start in range(len(quote))
                        if quote.startswith(answers[0], start)
                    ]
                    if holding and answers[0]:
                        fold = zlib.crc32(title.encode()) % FOLDS
                        asked.append(Asked(pair["question"], answers, corpus, fold, *min(holding)[1:]))
                yield Paragraph(title, with_keys(passages, prepare), asked)


def _without(keyed: KeyedPassage, answers: Sequence[str]) -> KeyedPassage:
    kept = [index for index, quote in enumerate(keyed.passage.quotes) if not any(one in quote for one in answers)]
    passage = replace(keyed.passage, quotes=tuple(keyed.passage.quotes[index] for index in kept))
    return replace(keyed, passage=passage, quotes=tuple(keyed.quotes[index] for index in kept))


def _cases(
    paragraphs: Sequence[Paragraph], off_topic: Sequence[str], chance: random.Random, small: bool
) -> Iterator[ReaderCase]:
    """Some paragraphs and some answers are taken away, so that the models learn when there is no answer."""
    kept = [paragraph for paragraph in paragraphs if chance.random() > _PARAGRAPHS_LEFT_OUT] or paragraphs
    questions = [(asked, paragraph.title) for paragraph in paragraphs for asked in paragraph.asked]
    unrelated = chance.sample(off_topic, round(_OFF_TOPIC * len(questions)))
    questions += [(Asked(text, (), "", chance.randrange(FOLDS)), "") for text in unrelated]
    analyzer = Analyzer(["zh"], Rewriter({}))
    with tempfile.TemporaryDirectory() as scratch:
        write_index(Path(scratch), [keyed for paragraph in kept for keyed in paragraph.passages], RetrievalSettings())
        searcher = Searcher(Path(scratch), RetrievalSettings())
        for asked, title in questions:
            # People who know what the documents are about do not name it.
            text = asked.text.replace(title, "").lstrip("的") if small and chance.random() < 0.5 else asked.text
            analysis = analyzer.analyse(text)
            question = ReaderQuery.of(text, analysis.query, analysis.words)
            passages = [searcher.passages[index] for index in searcher.search(question.terms, PASSAGES)]
            if chance.random() < _ANSWERS_LEFT_OUT:
                passages = [less for keyed in passages if (less := _without(keyed, asked.answers)).quotes]
            if found := within_limit(passages):
                right = [
                    asked.sentence in keyed.passage.quotes and any(answer in quote for answer in asked.answers)
                    for keyed in found
                    for quote in keyed.passage.quotes
                ]
                columns = {language: features(question, found, searcher.rarity, language) for language in LANGUAGES}
                yield ReaderCase(asked, question, found, columns, np.array(right, np.float32))


def make_cases(data: Path, seed: int = 0) -> list[ReaderCase]:
    """Each question is put to all the documents, and again to a handful."""
    chance = random.Random(seed)
    paragraphs = list(read_paragraphs(data))
    with (data / "packs/massive-zh/bot/faq.csv").open(encoding="utf-8", newline="") as file:
        off_topic = [row["question"] for row in csv.DictReader(file)]
    cases = list(_cases(paragraphs, off_topic, chance, small=False))
    for start in range(0, len(paragraphs), _SMALL_COLLECTION):
        cases += _cases(paragraphs[start : start + _SMALL_COLLECTION], off_topic, chance, small=True)
    return cases
