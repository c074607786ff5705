"""Learns a graph's phrasing and its ranker's weights from the example questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from botmux.messages import tr
from botmux.runtime.release.files import Floats
from botmux.services.kg.building.calibration import RankingCase, early_exit_outcomes, fit_weights, ranking_cases
from botmux.services.kg.building.generation import QuestionGenerator
from botmux.services.kg.building.phrasing import learn_words, train_scorer
from botmux.services.kg.building.weak_supervision import TrainingExample
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.ranking.early_exit import METHODS
from botmux.services.kg.ranking.labels import relation_key
from botmux.services.kg.ranking.phrasing import Phrasing
from botmux.services.kg.ranking.ranker import PathRanker, shipped_weights

# With fewer examples there is too little to cross-validate, so only their words are learned and the shipped weights
# stay.
MIN_TO_TRAIN = 60
_FOLDS, _MAX_TRIED = 3, 3000
_L2, _MIN_PRECISION, _MIN_STOPPED = 2.0, 0.98, 0.25


@dataclass(frozen=True)
class TrainedRanker:
    phrasing: Phrasing
    weights: Floats
    early_exit: dict[str, float]


@dataclass(frozen=True)
class RankerTrainer:
    ranker: PathRanker
    linker: Linker
    generator: QuestionGenerator
    translations: Floats
    seed: int
    # Model-written questions. Their words are learned, but they are never held out, so no weight is fitted to them.
    worded: Sequence[TrainingExample] = ()

    def learn(self, examples: Sequence[TrainingExample], progress: Callable[[str], None]) -> TrainedRanker:
        shipped = shipped_weights(self.ranker.graph)
        if len(examples) < MIN_TO_TRAIN:
            return TrainedRanker(learn_words([*examples, *self.worded]), shipped, {})
        linker, parser, relations = self.linker, self.ranker.parser, self.ranker.graph.relations
        # Synthetic questions keep the scorer from ruling out relations that have no examples.
        plain = list(self.generator.examples(min(24 * len(relations), max(len(examples) // 3, 240)), linker, parser, 1))
        tokens = [parser.parse(relation_key(relation.name)).tokens[:-1] for relation in relations]
        profiles = self.ranker.labels.profiles()

        def phrasing(taught: Sequence[TrainingExample]) -> Phrasing:
            scorer = train_scorer([*taught, *self.worded, *plain], tokens, profiles, self.translations, self.seed)
            return learn_words([*taught, *self.worded], scorer)

        cases: list[RankingCase] = []
        stops: dict[str, list[bool]] = {method: [] for method in METHODS}
        extra = min(len(examples), _MAX_TRIED) // _FOLDS // 8 + 20
        for fold in range(_FOLDS):
            progress(tr("learning from the examples, fold {fold} of {folds}", fold=fold + 1, folds=_FOLDS))
            ranker = replace(self.ranker, phrasing=phrasing([x for n, x in enumerate(examples) if n % _FOLDS != fold]))
            held = [
                *examples[fold::_FOLDS][: _MAX_TRIED // _FOLDS],
                *self.generator.examples(extra // 2, linker, parser, 0.5),
                *self.generator.off_topic(extra, linker, parser, 1),
            ]
            cases += ranking_cases(ranker, held)
            for method, outcomes in stops.items():
                outcomes += early_exit_outcomes(ranker, method, held)
        # A method that seldom exits early costs more than it saves.
        often = min(len(examples), _MAX_TRIED) * _MIN_STOPPED
        precisions = {
            method: sum(rights) / (len(rights) + 1) for method, rights in stops.items() if len(rights) >= often
        }
        early_exit = {method: precision for method, precision in precisions.items() if precision >= _MIN_PRECISION}
        return TrainedRanker(phrasing(examples), fit_weights(cases, shipped, _L2), early_exit)
