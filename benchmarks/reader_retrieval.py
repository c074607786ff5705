"""Measures each of the reader's retrieval methods on clean, shortened and misheard questions.

    python benchmarks/reader_retrieval.py FOLDER [--dense]

FOLDER holds bot/docs/ and dev.jsonl, whose lines are {"text": question, "values": [answers]}.
Prints a Markdown table of MAP over the first 20 passages, and of CPU time.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from pypinyin import lazy_pinyin

from botmux.building.training.model_cache import exported
from botmux.building.vectors import VectorCache
from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from botmux.content.settings.reader import RetrievalSettings
from botmux.language.detection import HAN
from botmux.language.rewriting import Rewriter
from botmux.language.words import words
from botmux.search.models.encoder import Encoder
from botmux.services.reader.building.documents import read_documents
from botmux.services.reader.building.index import write_dense, write_index
from botmux.services.reader.building.keys import with_keys
from botmux.services.reader.building.relevance import write_relevance_network
from botmux.services.reader.retrieval.passages import KeyedPassage
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.search import Searcher
from botmux.services.reader.retrieval.terms import FUNCTION_KEYS, key_of

DEPTH = 20
SHORT_WORDS = 2
MISHEARD_SHARE = 0.3
METHODS: dict[str, dict[str, Any]] = {
    "BM25": {},
    "BM25 + relevance model": {"expansion": "relevance"},
    "BM25 + mixture model": {"expansion": "mixture"},
    "BM25 + significant words": {"expansion": "significant"},
    "BM25 + NRM": {"expansion": "neural"},
    "BM25 + NRM, 8 intents": {"expansion": "neural", "intents": 8},
    "Query likelihood": {"scoring": "likelihood"},
    "KL + relevance model": {"scoring": "likelihood", "expansion": "relevance"},
    "KL + mixture model": {"scoring": "likelihood", "expansion": "mixture"},
    "KL + significant words": {"scoring": "likelihood", "expansion": "significant"},
    "KL + NRM": {"scoring": "likelihood", "expansion": "neural"},
    "BM25 + dense": {"dense": True},
}
_SAME_SOUND = (
    ("ph", "f"), ("ee", "ea"), ("ea", "ee"), ("ck", "k"), ("c(?=[aou])", "k"), ("c(?=[ei])", "s"), ("tion", "shun"),
    (r"(\w)\1", r"\1"), ("ou", "ow"), ("ai", "ay"), ("er", "ur"), ("or", "our"), ("y$", "ie"), ("i", "y"),
)  # fmt: skip


@dataclass(frozen=True)
class RetrievalCase:
    # The clean, the shortened and the misheard query.
    queries: tuple[str, str, str]
    passage: set[int]
    document: set[int]


def mishearing(passages: Sequence[KeyedPassage], chance: random.Random) -> Callable[[str], str]:
    """Respells a word so that it sounds the same. A Chinese character becomes another that the documents use."""
    sounds = defaultdict(list)
    for char in sorted({char for keyed in passages for char in HAN.findall(keyed.whole)}):
        sounds[lazy_pinyin(char)[0]].append(char)

    def mishear(word: str) -> str:
        if HAN.match(word):
            char = chance.choice(word)
            return word.replace(char, chance.choice([c for c in sounds[lazy_pinyin(char)[0]] if c != char] or [char]))
        spellings = (re.sub(spelling, other, word, count=1) for spelling, other in _SAME_SOUND)
        return next((spelling for spelling in spellings if spelling != word), word)

    return mishear


def read_cases(path: Path, passages: Sequence[KeyedPassage]) -> list[RetrievalCase]:
    """The right passage holds an answer. Where several do, it is the one with most of the question's terms."""
    chance = random.Random(0)
    mishear, texts = mishearing(passages, chance), [" ".join(keyed.passage.quotes) for keyed in passages]
    cases = []
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        holding = [i for i, text in enumerate(texts) if any(answer in text for answer in case.get("values", ()))]
        if not holding:
            continue
        query = Rewriter({}).prepare(case["text"])
        terms = ReaderQuery.of("", query, ()).terms
        right = max(holding, key=lambda index: sum(term in passages[index].whole for term in terms))
        content = [word for word in dict.fromkeys(words(query)) if key_of(word) not in FUNCTION_KEYS]
        short, misheard = " ".join(chance.sample(content, min(SHORT_WORDS, len(content)))), query
        for word in content:
            misheard = misheard.replace(word, mishear(word)) if chance.random() < MISHEARD_SHARE else misheard
        document = {i for i, keyed in enumerate(passages) if keyed.passage.file == passages[right].passage.file}
        cases.append(RetrievalCase((query, short, misheard), {right}, document))
    return cases


def average_precision(found: Sequence[int], relevant: set[int]) -> float:
    ranks = [rank for rank, index in enumerate(found, 1) if index in relevant]
    return sum(hits / rank for hits, rank in enumerate(ranks, 1)) / min(len(relevant), DEPTH)


def measure(
    passages: Sequence[KeyedPassage], cases: Sequence[RetrievalCase], settings: RetrievalSettings, folder: Path
) -> list[str]:
    name = MULTILINGUAL_ENCODER if passages[0].language == "zh" else ENGLISH_ENCODER
    encoder = Encoder(exported("encoder", name, folder, print)) if settings.dense else None
    started = time.process_time()
    write_index(folder, passages, settings)
    if encoder:
        write_dense(folder, passages, VectorCache(folder, encoder, print))
    if settings.expansion == "neural":
        teacher = Searcher(folder, settings.model_copy(update={"expansion": "none"}))
        write_relevance_network(folder / "relevance", teacher, [], seed=0)
    searcher, built = Searcher(folder, settings), time.process_time()
    found = [
        [
            searcher.search(
                ReaderQuery.of("", query, ()).terms, DEPTH, None, encoder.encode(query) if encoder else None
            )
            for query in case.queries
        ]
        for case in cases
    ]
    milliseconds = 1e3 * (time.process_time() - built) / (3 * len(cases))
    figures = [
        100 * fmean(average_precision(one[kind], getattr(case, level)) for one, case in zip(found, cases, strict=True))
        for level in ("passage", "document")
        for kind in range(3)
    ]
    return [*(f"{figure:.1f}" for figure in figures), f"{milliseconds:.2f}", f"{built - started:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--dense", action="store_true", help="also measure dense retrieval, which encodes every passage"
    )
    options = parser.parse_args()
    passages = with_keys(read_documents(BotFolder(options.folder / "bot", print)), Rewriter({}).prepare)
    cases = read_cases(options.folder / "dev.jsonl", passages)
    print(f"{len(cases)} questions, {len(passages)} passages\n")
    print("| Method | Clean | Short | Misheard | Document: clean | short | misheard | Query, ms | Build, s |")
    print("|---" * 9 + "|")
    for name, fields in METHODS.items():
        if options.dense or not fields.get("dense"):
            with tempfile.TemporaryDirectory() as scratch:
                row = measure(passages, cases, RetrievalSettings(**fields), Path(scratch))
            print(f"| {' | '.join([name, *row])} |", flush=True)


if __name__ == "__main__":
    main()
