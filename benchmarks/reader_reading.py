"""Measures what reading adds, and what its settings trade.

    python benchmarks/reader_reading.py FOLDER [SETTINGS ...]

FOLDER holds bot/docs/ and dev.jsonl. Each SETTINGS is JSON for the `reader` section, such as '{"windows": 3}'.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from shutil import copytree
from statistics import fmean

from botmux.building.training.model_cache import exported
from botmux.content.files.folder import BotFolder
from botmux.content.settings.reader import ReaderSettings
from botmux.language.folding import fold
from botmux.language.parts_of_speech import write_parts_of_speech
from botmux.language.rewriting import Rewriter
from botmux.language.words import units, words
from botmux.services import reader
from botmux.services.reader.building.documents import read_documents
from botmux.services.reader.building.index import write_index
from botmux.services.reader.building.keys import with_keys
from botmux.services.reader.reading.extraction import AnswerSpan, SpanReader, read_until_sure
from botmux.services.reader.reading.span_model import SpanModel
from botmux.services.reader.reading.transformer_reader import TransformerReader
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import PASSAGES, QuoteRanker
from botmux.services.reader.retrieval.search import Searcher


def overlap(found: str, wanted: str) -> float:
    first, second = (Counter(u for u in units(fold(text)) if u not in ("a", "an", "the")) for text in (found, wanted))
    return 2 * (first & second).total() / max(1, first.total() + second.total())


def report(name: str, readings: Sequence[AnswerSpan], answers: Sequence[list[str]], seconds: float) -> None:
    pairs = list(zip(readings, answers, strict=True))
    right = fmean(any(answer in reading.quote.text for answer in wanted) for reading, wanted in pairs)
    span = fmean(max(overlap(reading.span, answer) for answer in wanted) for reading, wanted in pairs)
    print(f"| {name} | {100 * right:.1f} | {100 * span:.1f} | {1e3 * seconds / len(pairs):.1f} |", flush=True)


def main(folder: Path, variants: Sequence[str], out: Path) -> None:
    prepare, defaults = Rewriter({}).prepare, ReaderSettings()
    passages = with_keys(read_documents(BotFolder(folder / "bot", print)), prepare)
    language = passages[0].language
    copytree(Path(reader.__path__[0], "data"), out, dirs_exist_ok=True)
    write_index(out, passages, defaults.retrieval)
    write_parts_of_speech(out, "codes", "tags")
    searcher, ranker = Searcher(out, defaults.retrieval), QuoteRanker(out, ("zh", "en"))
    cases = [case for case in map(json.loads, (folder / "dev.jsonl").read_bytes().splitlines()) if case.get("values")]
    questions = [ReaderQuery.of(case["text"], query := prepare(case["text"]), words(query)) for case in cases]
    answers = [case["values"] for case in cases]
    print("| Step | Right sentence | Span F1 | ms |\n|---|---|---|---|")
    started = time.process_time()
    found = ([searcher.passages[index] for index in searcher.search(one.terms, PASSAGES) or [0]] for one in questions)
    rankings = [ranker.rank(question, best, searcher.rarity) for question, best in zip(questions, found, strict=True)]
    report(
        "Search and ranking",
        [AnswerSpan(best, best.text) for best, *_ in rankings],
        answers,
        time.process_time() - started,
    )
    for variant in variants:
        settings = ReaderSettings.model_validate_json(variant)
        name = settings.chinese_model if language == "zh" else settings.english_model
        model: SpanReader = TransformerReader(exported("reader", name, folder, print)) if name else SpanModel(out)
        started = time.process_time()
        readings = [
            read_until_sure(question, quotes, {language: model}, settings)[0][0]
            for question, quotes in zip(questions, rankings, strict=True)
        ]
        report(f"Reading `{variant}`", readings, answers, time.process_time() - started)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2:] or ["{}"], Path(scratch))
