"""Trains the slot tagger from annotated examples."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np

from botmux.messages import tr
from botmux.runtime.release.files import write_arrays, write_json
from botmux.services.task.building.crf import Tagged, fit
from botmux.services.task.building.examples import Utterance
from botmux.services.task.building.tag_sets import lay_out
from botmux.services.task.recognition.resources import LexicalResources
from botmux.services.task.tagging.features import TOKEN, Featurizer, Sentence
from botmux.services.task.tagging.surroundings import surroundings

_ENOUGH = 200
_MAX_COPIES = 6
_VERY_FEW = 10


def _swapped(examples: Sequence[Utterance], random: Random) -> list[Utterance]:
    """Data augmentation for a small task: swaps values between examples, so that the CRF learns their context."""
    values = defaultdict(list)
    for example in examples:
        for start, end, slot in example.values:
            values[slot].append(example.text[start:end])
    count = min(_ENOUGH - len(examples), _MAX_COPIES * len(examples))
    sources = (examples[index % len(examples)] for index in range(count))
    return [source.with_values([random.choice(values[slot]) for *_, slot in source.values]) for source in sources]


class _Familiar:
    """The tokens that examples other than this one have outside their slots."""

    def __init__(self, counts: Counter[str], example: Utterance) -> None:
        self._counts, self._own = counts, set(TOKEN.findall(example.frame(" ")))

    def __contains__(self, token: object) -> bool:
        return isinstance(token, str) and self._counts[token] > (token in self._own)


def _tagged(example: Utterance, sentence: Sentence, slots: Sequence[str]) -> Tagged:
    tags = np.zeros(len(sentence.tokens), np.int64)
    for start, end, slot in example.values:
        inside = [index for index, token in enumerate(sentence.tokens) if start <= token[0] < end]
        tags[inside] = 2 * slots.index(slot) + 2
        tags[inside[:1]] -= 1
    return sentence, tags


def train_tagger(examples: Mapping[str, Sequence[Utterance]], resources: LexicalResources, out: Path, seed: int) -> str:
    """`examples` are by task, and at least one has a value. Returns a line for the build's report."""
    folded = {task: [f for example in own if (f := example.folded()).text] for task, own in examples.items()}
    slots = {task: sorted({slot for example in own for *_, slot in example.values}) for task, own in folded.items()}
    slots = {task: own for task, own in slots.items() if own}
    featurizer = Featurizer(resources)
    random = Random(seed)
    tagged, familiar = defaultdict(list), {}
    for task, names in slots.items():
        counts = Counter(token for example in folded[task] for token in set(TOKEN.findall(example.frame(" "))))
        familiar[task] = sorted(counts)
        for example in (*folded[task], *_swapped(folded[task], random)):
            sentence = featurizer.describe(example.text, task, _Familiar(counts, example), own=example.said(task))
            tagged[task].append(_tagged(example, sentence, names))
    models = [vars(model) for model in fit(*lay_out(slots), tagged)]
    write_arrays(out, **{name: np.concatenate([model[name].ravel() for model in models]) for name in models[0]})
    shapes = {name: [model[name].shape for model in models] for name in models[0]}
    around = {
        task: sorted({found for example in own for found in surroundings(example.text, example.values)})
        for task, own in folded.items()
        if sum(bool(example.values) for example in own) <= _VERY_FEW
    }
    about = {"slots": slots, "shapes": shapes, "familiar": familiar, "surroundings": around}
    write_json(out / "tagger.json", about)
    return tr("slot tagger: {count:,} {count:slot|slots}", count=sum(map(len, slots.values())))
