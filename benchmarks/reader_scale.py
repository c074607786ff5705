"""Builds the reader's index over many passages, and times the search for an answer.

    python benchmarks/reader_scale.py FOLDER [--passages 100000]

FOLDER holds bot/docs/ and dev.jsonl. Its documents are padded with ones whose paragraphs are two random sentences of
theirs. That repeats words more than real documents do: the vocabulary is smaller, and the postings are longer.
"""

import argparse
import json
import random
import resource
import shutil
import tempfile
import time
from pathlib import Path

from botmux.content.folder import BotFolder
from botmux.services import reader
from botmux.services.reader.building.documents import read_documents
from botmux.services.reader.building.index import write_index
from botmux.services.reader.building.keys import with_keys
from botmux.services.reader.building.products import write_products
from botmux.services.reader.finder import Finder
from botmux.services.reader.products import Products
from botmux.services.reader.question import Question
from botmux.services.reader.ranker import Ranker
from botmux.services.reader.search import Searcher
from botmux.settings.reader import RetrievalSettings
from botmux.text.rewriting import Rewriter
from botmux.text.words import words

PARAGRAPHS_IN_FILE = 100


def pad(root: Path, count: int) -> None:
    chance = random.Random(0)
    sentences = [quote for passage in read_documents(BotFolder(root, print)) for quote in passage.quotes]
    for number in range(count // PARAGRAPHS_IN_FILE):
        paragraphs = (" ".join(chance.sample(sentences, 2)) for _ in range(PARAGRAPHS_IN_FILE))
        (root / f"docs/padding-{number}.md").write_text("\n\n".join(paragraphs), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--passages", type=int, default=100_000)
    options = parser.parse_args()
    prepare = Rewriter({}).prepare
    with tempfile.TemporaryDirectory() as scratch:
        root, out = Path(scratch, "bot"), Path(scratch, "out")
        (root / "docs").mkdir(parents=True)
        for path in (options.folder / "bot/docs").iterdir():
            shutil.copyfile(path, root / "docs" / path.name)
        pad(root, options.passages)
        started = time.process_time()
        passages = with_keys(read_documents(BotFolder(root, print)), prepare)
        write_index(out, passages, RetrievalSettings())
        write_products(out, passages, tuple, prepare)
        print(f"{len(passages):,} passages: built in {time.process_time() - started:.0f} s of CPU,", end=" ")
        print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB,", end=" ")
        print(f"index {sum(path.stat().st_size for path in out.rglob('*.*')) >> 20} MB")
        queries = [
            prepare(json.loads(line)["text"]) for line in (options.folder / "dev.jsonl").read_bytes().splitlines()
        ]
        questions = [Question.of(query, query, words(query)) for query in queries]
        products, ranker = Products(out), Ranker(Path(reader.__path__[0], "data"), ("zh", "en"))
        finder = Finder(Searcher(out, RetrievalSettings()), ranker, products)
        started = time.process_time()
        for question in questions:
            if finder.glance(question).is_promising:
                finder.find(question, products.named(""), None, None)
        print(f"search and ranking: {1e3 * (time.process_time() - started) / len(questions):.1f} ms of CPU a question")


if __name__ == "__main__":
    main()
