"""Trains the slot tagger from annotated examples."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np

from botmux.models.encoder import Encoder
from botmux.release.files import write_arrays, write_json
from botmux.services.task.building.crf import Tagged, fit
from botmux.services.task.building.examples import Example
from botmux.services.task.building.knowledge import write_word_classes, write_word_vectors
from botmux.services.task.tagging.features import Featurizer
from botmux.services.task.tagging.labels import lay_out
from botmux.services.task.tagging.marks import Marker, Seen
from botmux.text.language import HAN

_ENOUGH = 200
_MAX_COPIES = 6


def _seen(examples: Mapping[str, Sequence[Example]]) -> Seen:
    counts = Counter(
        (example.text[start:end], task, slot)
        for task, own in examples.items()
        for example in own
        for start, end, slot in example.values
    )
    seen = defaultdict(list)
    for (value, task, slot), count in counts.items():
        seen[value].append((task, slot, count))
    return seen


def _swapped(examples: Sequence[Example], random: Random) -> list[Example]:
    """A task with few examples gets more, with their values exchanged, so that context counts for more than memory."""
    values = defaultdict(list)
    for example in examples:
        for start, end, slot in example.values:
            values[slot].append(example.text[start:end])
    count = min(_ENOUGH - len(examples), _MAX_COPIES * len(examples))
    sources = (examples[index % len(examples)] for index in range(count))
    return [source.with_values([random.choice(values[slot]) for *_, slot in source.values]) for source in sources]


def _tagged(example: Example, task: str, slots: Sequence[str], featurizer: Featurizer, marker: Marker) -> Tagged:
    sentence = featurizer.describe(example.text, marker.marks(example.text, task, example.values))
    tags = np.zeros(len(sentence.tokens), np.int64)
    for start, end, slot in example.values:
        inside = [index for index, token in enumerate(sentence.tokens) if start <= token[0] < end]
        tags[inside] = 2 * slots.index(slot) + 2
        tags[inside[:1]] -= 1
    return sentence, tags


def train_tagger(examples: Mapping[str, Sequence[Example]], encoder: Encoder, out: Path, seed: int) -> str:
    """`examples` are by task, and at least one has a value. Returns a line for the build's report."""
    folded = {task: [f for example in own if (f := example.folded()).text] for task, own in examples.items()}
    slots = {task: sorted({slot for example in own for *_, slot in example.values}) for task, own in folded.items()}
    slots = {task: own for task, own in slots.items() if own}
    chinese = any(HAN.search(example.text) for own in folded.values() for example in own)
    write_word_vectors(encoder, out)
    if chinese:
        write_word_classes(out)
    seen = _seen(folded)
    featurizer, marker = Featurizer(out, encoder.transformer.tokenizer, chinese), Marker(seen)
    random = Random(seed)
    tagged = {
        task: [_tagged(e, task, own, featurizer, marker) for e in (*folded[task], *_swapped(folded[task], random))]
        for task, own in slots.items()
    }
    arrays = fit(*lay_out(slots), tagged)
    write_arrays(out, **arrays)
    write_json(out / "tagger.json", {"slots": slots, "seen": seen, "chinese": chinese})
    return f"slot tagger: {sum(map(len, slots.values())):,} slots, {len(arrays['weights']):,} weights"
