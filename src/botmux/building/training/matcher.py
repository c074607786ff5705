"""Builds a matcher: chooses its methods by validation on the bot's own questions, then trains them on all."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from botmux.building.context import BuildContext
from botmux.building.training import own_networks
from botmux.building.training.calibration import accuracy, confidences, fit_weights
from botmux.building.training.examples import add_word_vectors, examples_of, graph_names
from botmux.building.training.off_topic import off_topic_messages
from botmux.building.training.own_networks import train_network, worth_training
from botmux.building.training.questions import Examples, write_questions
from botmux.building.training.stopping import choose_stops
from botmux.building.training.validation import FOLDS, NO_ENTRY, Fold, HeldOutCase, folds, paraphrased, try_out
from botmux.messages import tr
from botmux.runtime.release.files import write_json
from botmux.search.matching.early_exit import EarlyExit, FastScores
from botmux.search.matching.judge import LOGIT_SCALE, SHIPPED, Trees, Weights, shipped_weights
from botmux.search.matching.reranker import Reranker
from botmux.search.matching.stages import LINEAR, Stages
from botmux.search.matching.vocabulary import GramTable
from botmux.search.matching.word_vectors import WordVectors

# Paraphrases needed to fit anything to a bot.
MIN_TO_VALIDATE = 40
MIN_TO_STOP = 150
# With more entries than this, the early exit's own scoring would cost half of what it saves.
_MAX_ENTRIES_TO_STOP = 1000
# Networks are dropped only if they lose by more than this, since a smaller loss on held-out questions is chance.
_NOISE = 0.01
_RERANKED_CASES = 400
# What a cross-encoder's logit counts for, where there is nothing to fit that on.
_RERANKER_WEIGHT = 2.0


@dataclass(frozen=True)
class _Plan:
    networks: tuple[str, ...]
    weights: Weights
    stops: dict[str, EarlyExit]
    ceiling: float
    report: list[str]
    validated: bool = True


def _without_networks(fast_scores: dict[str, FastScores]) -> dict[str, FastScores]:
    return {step: fast._replace(options=fast.options[:1]) for step, fast in fast_scores.items()}


class _Trainer:
    def __init__(self, examples: Examples, entries: int, out: Path, context: BuildContext) -> None:
        self.examples, self._entries, self._out, self._context = examples, entries, out, context
        self._settings = context.settings.matching
        self._names = graph_names(examples, context)
        self._vectors = WordVectors(add_word_vectors(out / "words", context), context.encoder)
        self._off_topic = examples_of([off_topic_messages(context.settings.languages)], context)
        self._reranker: Reranker | None = None
        self._paraphrases = len(paraphrased(examples, entries))
        # Where few entries have paraphrases, held-out questions say too little about the rest to stop early on.
        enough = self._paraphrases >= max(MIN_TO_STOP, 2 * entries)
        self._may_stop = self._settings.early_stop_loss > 0 and enough and entries <= _MAX_ENTRIES_TO_STOP

    def write(self, folder: Path, examples: Examples, networks: Sequence[str], student: bool) -> None:
        write_questions(folder, examples, self._entries + 1, self._names)
        for name in networks:
            train_network(name, examples, self._entries + 1, folder, self._vectors, self._context)
        if student:
            from botmux.building.training.student import train_student  # Imports scikit-learn.

            table, seed = GramTable.load(folder), self._context.settings.seed
            train_student(examples, self._entries + 1, table, self._vectors, folder / "student", seed)

    def _add_transformers(self, training: Examples | None) -> None:
        """They are tuned on the kept part of one fold only, so that the rest can still calibrate them."""
        settings, context = self._settings, self._context
        if settings.tune_encoder and training:
            from botmux.building.training.tuning import tune_encoder

            encoder = tune_encoder(training, self._entries + 1, self._out / "encoder", context)
            self.examples, self._off_topic = (
                replace(some, vectors=encoder.encode_all(some.texts)) for some in (self.examples, self._off_topic)
            )
        if settings.cross_encoder and settings.tune_cross_encoder and training:
            from botmux.building.training.tuning import tune_cross_encoder

            tune_cross_encoder(training, self._entries + 1, self._out / "reranker", context)
        elif settings.cross_encoder:
            context.add_model("cross-encoder", settings.cross_encoder, self._out / "reranker")
        self._reranker = Reranker(self._out / "reranker") if settings.cross_encoder else None

    def _cases(self, fold: Fold, networks: Sequence[str], with_off_topic: bool) -> list[HeldOutCase]:
        limit = _RERANKED_CASES if self._reranker else None
        with tempfile.TemporaryDirectory(dir=self._out, ignore_cleanup_errors=True) as scratch:
            self.write(Path(scratch), self.examples.subset(fold.kept), networks, self._may_stop)
            stages = Stages(Path(scratch), self._vectors, Trees(SHIPPED), networks)
            cases = list(try_out(stages, self._reranker, self.examples.subset(fold.asked[:limit]), True))
            cases += try_out(stages, self._reranker, self.examples.subset(fold.orphans[: limit and limit // 4]), False)
            cases += try_out(stages, self._reranker, self.examples.subset(fold.declined), False, off_topic=True)
            if with_off_topic:
                # Made-up messages, some of which this bot may happen to cover.
                unrelated = list(try_out(stages, self._reranker, self._off_topic, False, off_topic=True))
                covered = confidences(unrelated, self._prior(networks)) > 0.6
                cases += [case for case, is_covered in zip(unrelated, covered, strict=True) if not is_covered]
        return cases

    def shipped(self, for_networks: Sequence[float]) -> Weights:
        """The shipped weights, extended to this bot's inputs."""
        shipped, reranked = shipped_weights(), [_RERANKER_WEIGHT] * bool(self._reranker)
        choice = np.array([*shipped.choice, *for_networks, *reranked], np.float32)
        return Weights(choice, np.pad(shipped.confidence, (0, len(choice) - len(shipped.choice))))

    def _prior(self, networks: Sequence[str]) -> Weights:
        # The more questions an entry has, the more a classifier knows that the neighbours' votes do not.
        known = {"fused": min(12, 1 + len(self.examples) / self._entries / 8), "dssm": 2}
        return self.shipped([known.get(name, 0) for name in networks])

    def plan(self) -> _Plan:
        settings, held = self._settings, self._paraphrases
        if held < MIN_TO_VALIDATE:
            self._add_transformers(None)
            asked_for = settings.networks or settings.tune_encoder or settings.tune_cross_encoder
            report = [
                tr("too few paraphrases to train or validate on: the shipped trees decide")
                if asked_for
                else tr("too few paraphrases to validate on: the shipped trees decide")
            ]
            return _Plan((), self._prior(()), {}, 10, report, validated=False)
        worth = worth_training(self._entries, len(self.examples), held)
        networks = tuple(dict.fromkeys(worth if settings.networks is None else settings.networks))
        large = held >= own_networks.LARGE
        once = set(networks) - LINEAR or large or settings.tune_encoder or settings.cross_encoder
        chosen = list(folds(self.examples, self._entries, 1 if once else FOLDS, self._context.settings.seed))
        self._add_transformers(self.examples.subset(chosen[0].kept))
        self._context.progress(tr("validating on held-out questions"))
        cases = [case for fold in chosen for case in self._cases(fold, networks, fold is chosen[0])]
        return self._fit(cases, networks)

    def _fit(self, cases: list[HeldOutCase], networks: tuple[str, ...]) -> _Plan:
        prior = self._prior(networks)
        weights = fit_weights(cases, prior)
        asked = sum(case.wanted != NO_ENTRY for case in cases)
        plain_choice = self.shipped([0] * len(networks)).choice
        with_networks, without = accuracy(cases, weights.choice), accuracy(cases, plain_choice)
        if networks and self._settings.networks is None and with_networks < without - _NOISE:
            theirs = len(shipped_weights().choice) + np.arange(len(networks))
            plain = [
                replace(
                    c,
                    fast_scores=_without_networks(c.fast_scores),
                    weighed=replace(c.weighed, inputs=np.delete(c.weighed.inputs, theirs, 1)),
                )
                for c in cases
            ]
            return self._fit(plain, ())
        methods = [
            "BM25",
            "FAISS",
            tr("trees"),
            *networks,
            *[tr("tuned encoder")] * self._settings.tune_encoder,
            *[tr("cross-encoder")] * bool(self._reranker),
        ]
        report = [
            tr(
                "chose {methods}: {with_networks:.1%} of {asked:,} held-out questions right",
                methods=methods,
                with_networks=with_networks,
                asked=asked,
            )
        ]
        stops = choose_stops(cases, weights, self._settings.early_stop_loss) if self._may_stop else {}
        if stops:
            shares = (
                tr("{share:.0%} at the {step} step", share=share, step=step) for step, (_, share) in stops.items()
            )
            report.append(tr("messages that stop early: {shares}", shares=list(shares)))
        highest = [case.weighed.inputs[:, -1].max() / LOGIT_SCALE for case in cases]
        return _Plan(
            networks,
            weights,
            {step: stop for step, (stop, _) in stops.items()},
            float(np.quantile(highest, 0.9)),
            report,
        )


def train_matcher(
    entries: Sequence[Sequence[str]],
    out: Path,
    context: BuildContext,
    rejects: Sequence[str] = (),
    ids: Sequence[str] = (),
    made: bool = False,
) -> list[str]:
    """Writes a folder for botmux.search.matching.matcher.Matcher, and says what it chose.

    `entries` hold each entry's questions as typed, `rejects` are messages to decline, and `ids` are the entries' ids.
    `made` says that a model wrote the questions. They are far more alike than customers' messages, so nothing is
    validated or calibrated on them, and none counts as a stored question.
    """
    out.mkdir(parents=True, exist_ok=True)
    examples = examples_of([*entries, rejects], context, ids)
    trainer = _Trainer(replace(examples, made=examples.made | made), len(entries), out, context)
    plan = trainer.plan()
    trainer.write(out, trainer.examples, plan.networks, bool(plan.stops))
    # A copy, so that the release answers the same under a later botmux.
    shutil.copyfile(SHIPPED / "trees.onnx", out / "trees.onnx")
    write_json(out / "weights.json", plan.weights.as_json())
    write_json(out / "shipped_weights.json", trainer.shipped([0] * len(plan.networks)).as_json())
    stops = {step: stop.as_json() for step, stop in plan.stops.items()}
    numbers = {"reranker_ceiling": round(plan.ceiling, 3), "validated": plan.validated}
    write_json(out / "plan.json", {"networks": plan.networks, "stops": stops, **numbers})
    return plan.report
