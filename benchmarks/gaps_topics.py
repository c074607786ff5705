"""Compares the ways to group gaps, on entries that are held out of a pack's FAQ. No test case is read.

    python benchmarks/gaps_topics.py PACK [--tune]

Each round holds some entries out. Their questions are the log: the first entry is asked most, and the others less and
less. As many entries again are asked once each. The other entries are the FAQ. A topic is right if it is one entry.
"""

import tempfile
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from faq_packs import Pack
from sklearn.metrics import adjusted_rand_score

from botmux.admin.learning import topics
from botmux.admin.learning.terms import terms_of
from botmux.content.entries import read_entries
from botmux.content.files.folder import BotFolder
from botmux.content.settings.matching import MatchingSettings
from botmux.language.folding import fold
from botmux.runtime.release.files import Floats, Ints

_HELD_OUT = (5, 10, 20)
_MOST_ASKED = 60


@dataclass(frozen=True)
class Log:
    entries: Ints
    vectors: Floats
    terms: list[dict[str, str]]
    references: Floats


METHODS: dict[str, tuple[Callable[[Log, float], Ints], float, tuple[float, ...]]] = {
    "Encoder vectors": (
        lambda log, least: topics.by_encoder(log.vectors, log.references, least),
        topics.LEAST_COSINE,
        (0.15, 0.2, 0.25, 0.3, 0.35),
    ),
    "LSI": (lambda log, least: topics.by_lsi(log.terms, least), topics.LEAST_LATENT_COSINE, (0.05, 0.1, 0.15, 0.2)),
    "Mixture of unigrams": (
        lambda log, smoothing: topics.by_unigrams(log.terms, smoothing),
        topics.SMOOTHING,
        (0.03, 0.05, 0.1, 0.2),
    ),
}


def logs(pack: Pack, encode: Callable[[list[str]], Floats], seeds: range) -> Iterator[Log]:
    questions = pack.questions
    for seed in seeds:
        random, held = np.random.default_rng(seed), min(_HELD_OUT[seed % len(_HELD_OUT)], len(questions) // 3)
        order = random.permutation(len(questions))
        times = [round(_MOST_ASKED / rank**0.7) for rank in range(1, held + 1)] + [1] * held
        asked = [
            (entry, fold(text))
            for entry, count in zip(order, times, strict=False)
            for text in random.permutation(questions[entry])[:count].tolist()
        ]
        references = [fold(questions[entry][0]) for entry in order[2 * held :][: topics.REFERENCES]]
        entries, texts = zip(*asked, strict=True)
        yield Log(np.array(entries), encode(list(texts)), [terms_of(text) for text in texts], encode(references))


def scores(entries: Ints, labels: Ints) -> list[float]:
    """B-cubed precision, recall and F1, the adjusted Rand index, and the top five that are found."""
    same_entry, same_topic = entries[:, None] == entries, labels[:, None] == labels
    both = (same_entry & same_topic).sum(axis=1)
    precision, recall = (both / same_topic.sum(axis=1)).mean(), (both / same_entry.sum(axis=1)).mean()
    wanted = {entry for entry, _ in Counter(entries.tolist()).most_common(5)}
    found = {
        entry
        for label, size in Counter(labels.tolist()).most_common(10)
        for entry, count in Counter(entries[labels == label].tolist()).items()
        if count > size / 2
    }
    f1 = 2 * precision * recall / (precision + recall)
    return [precision, recall, f1, adjusted_rand_score(entries, labels), len(wanted & found) / len(wanted)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path, help="a folder with bot/faq.csv")
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--tune", action="store_true", help="try each method's settings, on other rounds")
    options = parser.parse_args()
    pack = Pack(read_entries(BotFolder(options.pack / "bot", lambda line: None), "faq"), [], [])
    with tempfile.TemporaryDirectory() as work:
        first = 1000 * options.tune
        vectors = pack.context(Path(work), Path(work), MatchingSettings()).vectors
        rounds = list(logs(pack, vectors, range(first, first + options.rounds)))
    print("| Method | Setting | Precision | Recall | F1 | ARI | Top five found | ms of CPU |")
    for name, (method, default, settings) in METHODS.items():
        for setting in settings if options.tune else (default,):
            started = time.process_time()
            labels = [method(log, setting) for log in rounds]
            cpu = 1000 * (time.process_time() - started) / len(rounds)
            means = 100 * np.mean([scores(log.entries, found) for log, found in zip(rounds, labels, strict=True)], 0)
            print(f"| {name} | {setting} | {' | '.join(f'{mean:.1f}' for mean in means)} | {cpu:.0f} |")


if __name__ == "__main__":
    main()
