"""What each method of the matcher is worth, alone and added to the cold-start matcher, and what it costs.

    python benchmarks/faq_methods.py PACK CACHE [cross-encoder] [tuned-cross-encoder] [tuned-encoder]

An added method's weight is fitted on one half of the cases and judged on the other, both ways. Times are CPU time.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from faq_packs import Pack

from botmux.building.context import BuildContext
from botmux.building.training.examples import add_word_vectors, examples_of
from botmux.building.training.logit import fit_choice
from botmux.building.training.own_networks import train_network
from botmux.building.training.questions import Examples, write_questions
from botmux.building.training.tuning import tune_cross_encoder, tune_encoder
from botmux.content.settings.matching import MatchingSettings
from botmux.runtime.release.files import Floats
from botmux.search.matching.deep import DeepMatcher
from botmux.search.matching.judge import SHIPPED, Trees, shipped_weights
from botmux.search.matching.linear import Linear
from botmux.search.matching.reranker import Reranker
from botmux.search.matching.stages import LINEAR, Stages, Weighed
from botmux.search.matching.word_vectors import WordVectors

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
Result = TypeVar("Result")


def timed(results: Iterable[Result]) -> tuple[list[Result], float]:
    """The results, and the milliseconds that each took."""
    started = time.process_time()
    found = list(results)
    return found, 1e3 * (time.process_time() - started) / len(found)


class Bench:
    def __init__(self, pack: Pack, examples: Examples, asked: Examples, context: BuildContext) -> None:
        self.pack, self.examples, self.asked, self.context = pack, examples, asked, context
        self.folder = Path(tempfile.mkdtemp(dir=context.out))
        write_questions(self.folder, examples, len(pack.entries))
        self.vectors = WordVectors(add_word_vectors(self.folder / "words", context), context.encoder)
        self.stages = stages = Stages(self.folder, self.vectors, Trees(SHIPPED), ())
        self.queries, self.query_ms = timed(map(stages.index.query, asked.texts, asked.words))
        weighed, self.rank_ms = timed(
            stages.weigh(query, vector) for query, vector in zip(self.queries, asked.vectors, strict=True)
        )
        self.weighed: list[Weighed] = list(filter(None, weighed))
        self.base = [w.inputs @ shipped_weights().choice for w in self.weighed]

    def accuracy(self, entries: Iterable[int]) -> str:
        return f"{100 * np.mean(np.array(list(entries)) == self.pack.wanted):.1f}"

    def by_scores(self, scores: Sequence[Floats]) -> str:
        return self.accuracy(int(w.evidence.entries[s.argmax()]) for w, s in zip(self.weighed, scores, strict=True))

    def weights(self, logits: Sequence[Floats]) -> list[float]:
        """For each case, the weight of a logit beside the cold-start score, fitted on the other half."""
        halves = []
        for half in (1, 0):
            rows = list(zip(self.weighed, self.base, logits, self.pack.wanted, strict=True))[half::2]
            found = [
                (np.column_stack([b, s]), w.evidence.entries.tolist().index(e))
                for w, b, s, e in rows
                if e in w.evidence.entries
            ]
            own, added = fit_choice(
                [options for options, _ in found], [place for _, place in found], np.array([1, 0], np.float32), 1
            )
            halves.append(float(added / max(own, 0.02)))
        return [halves[case % 2] for case in range(len(logits))]

    def added(self, logits: Sequence[Floats]) -> str:
        return self.by_scores([b + w * s for b, w, s in zip(self.base, self.weights(logits), logits, strict=True)])

    def cold_start(self) -> None:
        index = self.stages.index
        row(
            "BM25",
            self.accuracy(int(index.entry_of[query.lexical.argmax()]) for query in self.queries),
            "",
            self.query_ms,
        )
        row("the encoder", "", "", timed(map(self.context.encoder.encode, self.asked.texts[:100]))[1])
        nearest, ms = timed(int(index.entry_of[index.dense.search(vector, 36)[0][0]]) for vector in self.asked.vectors)
        row("FAISS nearest", self.accuracy(nearest), "", ms)
        row("ridge votes", self.by_scores([w.inputs[:, 1] + w.inputs[:, 2] for w in self.weighed]), "", 0)
        row("cold start: votes and trees", self.by_scores(self.base), "", self.rank_ms)

    def network(self, name: str) -> None:
        seconds = once(
            lambda: train_network(name, self.examples, len(self.pack.entries), self.folder, self.vectors, self.context)
        )
        cases = zip(self.queries, self.asked.vectors, self.weighed, strict=True)
        if name in LINEAR:
            linear = Linear(self.folder / name)
            logits, ms = timed(linear(query.grams, vector)[w.evidence.entries] for query, vector, w in cases)
        else:
            model = DeepMatcher(self.folder / f"{name}.onnx", self.vectors)
            logits, ms = timed(
                model.score_pairs(query.text, self.stages.questions(w.evidence))
                if model.reads_pairs
                else model.score_all(query)[w.evidence.entries]
                for query, _, w in cases
            )
        row(name, self.by_scores(logits), self.added(logits), ms, seconds)

    def cross_encoder(self, name: str, folder: Path, seconds: float) -> None:
        reranker, pairs = Reranker(folder), [self.stages.questions(w.evidence) for w in self.weighed]
        logits, ms = timed(
            np.array([reranker.score(q.text, other) for other in others], np.float32)
            for q, others in zip(self.queries, pairs, strict=True)
        )
        row(name, self.by_scores(logits), self.added(logits), ms, seconds)
        known = {
            (q.text, other): float(logit)
            for q, others, found in zip(self.queries, pairs, logits, strict=True)
            for other, logit in zip(others, found, strict=True)
        }
        reranker.score = lambda text, question: known[text, question]  # type: ignore[method-assign]
        ceiling, weights = float(np.quantile([found.max() for found in logits], 0.9)), self.weights(logits)
        read = [
            reranker.until_sure(q.text, others, b, w, ceiling)
            for q, others, b, w in zip(self.queries, pairs, self.base, weights, strict=True)
        ]
        share = sum(count for _, count in read) / sum(map(len, pairs))
        stopped = self.by_scores([b + w * s for b, w, (s, _) in zip(self.base, weights, read, strict=True)])
        row(f"{name}, stopping early: {share:.0%} of the pairs", "", stopped, ms * share)


def once(work: Callable[[], object]) -> float:
    return timed(work() for _ in range(1))[1] / 1e3


def row(method: str, alone: str, added: str, ms: float, seconds: float = 0) -> None:
    print(f"| {method} | {alone} | {added} | {ms:.2f} ms | {seconds:.0f} s |", flush=True)


def main(folder: Path, cache: Path, dear: Sequence[str]) -> None:
    pack = Pack.read(folder, 2500)
    with tempfile.TemporaryDirectory() as scratch:
        out, count = Path(scratch), len(pack.entries)
        context = pack.context(out, cache, MatchingSettings(cross_encoder=CROSS_ENCODER))
        examples, asked = (
            examples_of(pack.questions, context, pack.ids),
            examples_of([[text] for text in pack.messages], context),
        )
        bench = Bench(pack, examples, asked, context)
        print(f"| {folder.name} | alone | added | a message | training |")
        bench.cold_start()
        if examples.made.any():
            plain = Bench(pack, examples_of(pack.questions, context), asked, context)
            row("cold start without ids as questions", plain.by_scores(plain.base), "", plain.rank_ms)
        for name in ("linear", "fused", "dssm", "cnn", "gru", "arc2") if len(examples) > 3 * count and not dear else ():
            bench.network(name)
        if "cross-encoder" in dear:
            context.add_model("cross-encoder", CROSS_ENCODER, out / "plain")
            bench.cross_encoder("cross-encoder", out / "plain", 0)
        if "tuned-cross-encoder" in dear:
            bench.cross_encoder(
                "tuned cross-encoder",
                out / "tuned",
                once(lambda: tune_cross_encoder(examples, count, out / "tuned", context)),
            )
        if "tuned-encoder" in dear:
            encoders, ms = timed(tune_encoder(examples, count, out / "encoder", context) for _ in range(1))
            known, new = (replace(some, vectors=encoders[0].encode_all(some.texts)) for some in (examples, asked))
            tuned = Bench(pack, known, new, context)
            row("cold start with a tuned encoder", tuned.by_scores(tuned.base), "", tuned.rank_ms, ms / 1e3)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
