"""Learns a graph's phrasing and its ranker's weights from the example questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from botmux.runtime.release.files import Floats
from botmux.services.kg.building.calibration import Trial, early_stops, fit_weights, trials
from botmux.services.kg.building.generation import Generator
from botmux.services.kg.building.inference import Lesson
from botmux.services.kg.building.phrasing import learn_words, train_scorer
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.ranking.early_exit import WAYS
from botmux.services.kg.ranking.labels import relation_key
from botmux.services.kg.ranking.phrasing import Phrasing
from botmux.services.kg.ranking.ranker import Ranker, shipped_weights

# With fewer, there is too little to hold out: examples teach their words, and the shipped weights stay.
MIN_TO_TRAIN = 60
_FOLDS, _MAX_TRIED = 3, 3000
_STIFFNESS, _MIN_PRECISION, _MIN_STOPPED = 2.0, 0.98, 0.25


@dataclass(frozen=True)
class Learned:
    phrasing: Phrasing
    weights: Floats
    early_stop: dict[str, float]


@dataclass(frozen=True)
class Learner:
    ranker: Ranker
    linker: Linker
    generator: Generator
    translations: Floats
    seed: int

    def learn(self, lessons: Sequence[Lesson], progress: Callable[[str], None]) -> Learned:
        if len(lessons) < MIN_TO_TRAIN:
            return Learned(learn_words(lessons), shipped_weights(), {})
        linker, parser, relations = self.linker, self.ranker.parser, self.ranker.graph.relations
        # Made-up questions keep the relations that have no examples within reach.
        plain = list(self.generator.lessons(min(24 * len(relations), max(len(lessons) // 3, 240)), linker, parser, 1))
        tokens = [parser.parse(relation_key(relation.name)).tokens[:-1] for relation in relations]
        profiles = self.ranker.labels.profiles()

        def phrasing(taught: Sequence[Lesson]) -> Phrasing:
            return learn_words(taught, train_scorer([*taught, *plain], tokens, profiles, self.translations, self.seed))

        tried: list[Trial] = []
        stops: dict[str, list[bool]] = {way: [] for way in WAYS}
        extra = min(len(lessons), _MAX_TRIED) // _FOLDS // 8 + 20
        for fold in range(_FOLDS):
            progress(f"learning from the examples, fold {fold + 1} of {_FOLDS}")
            ranker = replace(self.ranker, phrasing=phrasing([x for n, x in enumerate(lessons) if n % _FOLDS != fold]))
            held = [
                *lessons[fold::_FOLDS][: _MAX_TRIED // _FOLDS],
                *self.generator.lessons(extra // 2, linker, parser, 0.5),
                *self.generator.strays(extra, linker, parser, 1),
            ]
            tried += trials(ranker, held)
            for way, outcomes in stops.items():
                outcomes += early_stops(ranker, way, held)
        # Where a way seldom stops, trying it costs more than it saves.
        often = min(len(lessons), _MAX_TRIED) * _MIN_STOPPED
        precisions = {way: sum(rights) / (len(rights) + 1) for way, rights in stops.items() if len(rights) >= often}
        early_stop = {way: precision for way, precision in precisions.items() if precision >= _MIN_PRECISION}
        return Learned(phrasing(lessons), fit_weights(tried, shipped_weights(), _STIFFNESS), early_stop)
