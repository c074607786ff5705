"""Writes the tables that botmux.services.task.recognition.resources reads."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx

from botmux.language.embeddings import unit_rows
from botmux.language.parts_of_speech import write_parts_of_speech
from botmux.runtime.release.files import write_arrays, write_json
from botmux.search.models.encoder import Encoder
from botmux.services.task.building.examples import Utterance
from botmux.services.task.recognition.gazetteer import Seen
from botmux.services.task.recognition.resources import VECTOR_SCALE, LexicalResources

DIMENSIONS = 128
_SAMPLE = 20_000


def _write_word_vectors(encoder: Encoder, out: Path) -> None:
    """The encoder's table of word pieces, on its principal axes, the strongest first."""
    graph = onnx.load(encoder.folder / "model.onnx").graph
    tensor = max((t for t in graph.initializer if len(t.dims) == 2), key=lambda t: t.dims[0])
    table = onnx.numpy_helper.to_array(tensor).astype(np.float32)
    table = unit_rows(table - table.mean(0))
    sample = table[:: len(table) // _SAMPLE + 1].astype(np.float64)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :DIMENSIONS]
    reduced = VECTOR_SCALE * unit_rows(table @ axes.astype(np.float32))
    write_arrays(out, pieces=reduced.round().clip(-127, 127).astype(np.int8))


def _seen(examples: Mapping[str, Sequence[Utterance]]) -> Seen:
    counts = Counter(
        value for task, own in examples.items() for example in own for value in example.folded().said(task)
    )
    seen = defaultdict(list)
    for (value, task, slot), count in counts.items():
        seen[value].append((task, slot, count))
    return seen


def write_resources(
    examples: Mapping[str, Sequence[Utterance]], languages: Sequence[str], encoder: Encoder, out: Path
) -> LexicalResources:
    write_json(out / "seen.json", _seen(examples))
    _write_word_vectors(encoder, out)
    if "zh" in languages:
        write_parts_of_speech(out, "words", "classes")
    return LexicalResources.load(out, encoder.tokenizer)
