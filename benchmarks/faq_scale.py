"""Build time and the time of a turn as a FAQ grows, without the encoder's own time.

    python benchmarks/faq_scale.py PACK CACHE QUESTIONS PER_ENTRY

Each made-up question joins two of the pack's, and its vector is the sum of theirs, so nothing is encoded.
"""

import asyncio
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from faq_packs import Pack

from botmux.bots import Trace
from botmux.building.vectors import VectorCache
from botmux.matching.matcher import Matcher
from botmux.release.files import Floats
from botmux.settings.matching import MatchingSettings
from botmux.text.analysis import Analyzer
from botmux.training.matcher import train_matcher
from botmux.training.word_vectors import unit_rows

JOINT = " ; "


class Summed(VectorCache):
    def __call__(self, texts: Sequence[str]) -> Floats:
        halves = [(text.split(JOINT) * 2)[:2] for text in texts]
        return unit_rows(super().__call__([a for a, _ in halves]) + super().__call__([b for _, b in halves]))


async def main(folder: Path, cache: Path, count: int, per_entry: int) -> None:
    pack, random = Pack.read(folder, 1), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        context = pack.context(Path(scratch), cache, MatchingSettings())
        context = replace(context, vectors=Summed(cache, context.encoder, print))
        topics = [list(map(context.rewriter.prepare, questions)) for questions in pack.questions]

        def question(pair: Sequence[int]) -> str:
            return JOINT.join(topics[topic][random.integers(len(topics[topic]))] for topic in pair)

        pairs = random.integers(len(topics), size=(count // per_entry, 2)).tolist()
        entries = [[question(pair) for _ in range(per_entry)] for pair in pairs]
        started = time.process_time()
        report = train_matcher(entries, Path(scratch), context)
        built = time.process_time()
        matcher = Matcher(Path(scratch), context.encoder)
        loaded = time.process_time()
        analyses = [Analyzer(["en"], context.rewriter).analyse(question(pair)) for pair in pairs[:300]]
        for analysis, vector in zip(analyses, context.vectors([a.query for a in analyses]), strict=True):
            analysis.embedding.encoder, analysis.embedding.vector = context.encoder.tag, vector.tobytes()
        asking = time.process_time()
        for analysis in analyses:
            await matcher.match(analysis, Trace("", False))
        turn = 1e3 * (time.process_time() - asking) / len(analyses)
    print(f"{count:,} questions, {per_entry} an entry:", *report)
    print(f"CPU time: build {built - started:.0f} s, load {loaded - built:.1f} s, a message {turn:.1f} ms")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])))
