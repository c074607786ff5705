"""Build time, latency and memory as a FAQ grows.

PACK holds bot/faq.csv. Each made-up entry joins two of its entries, and each question joins a question of either.
Unless --encode is given, the build finds a vector for each question in its cache: the sum of those of its halves.
"""

import csv
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from measuring.growth import grow, growth_parser
from measuring.product import default_encoder

from botmux.building.vectors import VectorCache
from botmux.cli.options import count
from botmux.content.entries import read_entries
from botmux.content.files.folder import BotFolder
from botmux.language.rewriting import Rewriter
from botmux.runtime.release.files import Floats
from botmux.runtime.release.store import ReleaseStore
from botmux.search.models.encoder import Encoder

JOINT = " ; "
CACHED_AT_ONCE = 2000


class Summing(Encoder):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._half = cache(self.encode)

    def encode_all(self, texts: Sequence[str]) -> Floats:
        sums = np.array([np.sum([self._half(half) for half in text.split(JOINT)], axis=0) for text in texts])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


class MadeUpFaq:
    def __init__(self, pack: Path, per_entry: int, encode: bool) -> None:
        entries = read_entries(BotFolder(pack / "bot", print), "faq")
        self._topics, self._per_entry = [list(entry.questions) for entry in entries], per_entry
        self._encoder = None if encode else Summing(default_encoder(text for texts in self._topics for text in texts))

    def write(self, bot: Path, size: int, messages: int) -> dict[str, list[str]]:
        if size + messages > sum(map(len, self._topics)) ** 2 / 4:
            raise SystemExit(f"error: the pack has too few questions to make {size:,} different ones.")
        chance, used = random.Random(0), set[str]()
        questions: list[str] = []
        pairs = []

        def fresh(pair: Sequence[Sequence[str]], most: int) -> list[str]:
            unused = [text for a in pair[0] for b in pair[1] if (text := a + JOINT + b) not in used]
            used.update(picked := chance.sample(unused, min(most, len(unused))))
            return picked

        with (bot / "faq.csv").open("w", encoding="utf-8", newline="") as file:
            (sheet := csv.writer(file)).writerow(("id", "question", "answer"))
            while len(questions) < size:
                pairs.append([chance.sample(topic, min(10, len(topic))) for topic in chance.sample(self._topics, 2)])
                questions += (own := fresh(pairs[-1], min(self._per_entry, size - len(questions))))
                sheet.writerows((f"e{len(pairs)}", text, f"Answer {len(pairs)}.") for text in own)
        if self._encoder:
            self._fill_cache(VectorCache(ReleaseStore(bot).work / "cache", self._encoder, print), questions)
        return {"paraphrase": [text for pair in chance.choices(pairs, k=messages) for text in fresh(pair, 1)]}

    @staticmethod
    def _fill_cache(vectors: VectorCache, questions: Sequence[str]) -> None:
        prepare = Rewriter({}).prepare
        for start in range(0, len(questions), CACHED_AT_ONCE):
            vectors([prepare(text) for text in questions[start : start + CACHED_AT_ONCE]])


if __name__ == "__main__":
    parser = growth_parser(__doc__, (1_000, 10_000, 100_000))
    parser.add_argument("pack", metavar="PACK", type=Path)
    parser.add_argument("--per-entry", type=count, default=1, metavar="N", help="questions an entry, up to 100 (1)")
    parser.add_argument("--encode", action="store_true", help="encode every question, as a first build does")
    options = parser.parse_args()
    content = "questions" + f", {options.per_entry} an entry" * (options.per_entry > 1) + ", encoded" * options.encode
    grow(content, MadeUpFaq(options.pack, options.per_entry, options.encode).write, options)
