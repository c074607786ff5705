"""Writes the tables that botmux.services.task.recognition.knowledge reads."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx

from botmux.language.words import chinese_segmenter
from botmux.runtime.release.files import write_arrays, write_json
from botmux.search.models.encoder import Encoder
from botmux.services.task.building.examples import Example
from botmux.services.task.recognition.gazetteer import Seen
from botmux.services.task.recognition.knowledge import VECTOR_SCALE, Knowledge, hashes

DIMENSIONS = 128
_SAMPLE = 20_000


def _write_word_vectors(encoder: Encoder, out: Path) -> None:
    """The encoder's table of word pieces, on its principal axes, the strongest first."""
    graph = onnx.load(encoder.folder / "model.onnx").graph
    tensor = max((t for t in graph.initializer if len(t.dims) == 2), key=lambda t: t.dims[0])
    table = onnx.numpy_helper.to_array(tensor).astype(np.float32)
    table -= table.mean(0)
    table /= np.linalg.norm(table, axis=1, keepdims=True) + 1e-6
    sample = table[:: len(table) // _SAMPLE + 1].astype(np.float64)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :DIMENSIONS]
    reduced = table @ axes.astype(np.float32)
    reduced *= VECTOR_SCALE / (np.linalg.norm(reduced, axis=1, keepdims=True) + 1e-6)
    write_arrays(out, pieces=reduced.round().clip(-127, 127).astype(np.int8))


def _write_word_classes(out: Path) -> None:
    with chinese_segmenter().get_dict_file() as file:
        fields = file.read().decode().split()
    # The empty word's hash is 0, which stands for those that are not there.
    keys, first = np.unique(hashes(["", *fields[0::3]]), return_index=True)
    write_arrays(out, words=keys, classes=np.array(["", *fields[2::3]], "U2")[first])


def _seen(examples: Mapping[str, Sequence[Example]]) -> Seen:
    counts = Counter(
        value for task, own in examples.items() for example in own for value in example.folded().said(task)
    )
    seen = defaultdict(list)
    for (value, task, slot), count in counts.items():
        seen[value].append((task, slot, count))
    return seen


def write_knowledge(
    examples: Mapping[str, Sequence[Example]], languages: Sequence[str], encoder: Encoder, out: Path
) -> Knowledge:
    write_json(out / "seen.json", _seen(examples))
    _write_word_vectors(encoder, out)
    if "zh" in languages:
        _write_word_classes(out)
    return Knowledge.load(out, encoder.tokenizer)
