"""Word vectors: distilled from the encoder, or read from the user's word2vec or GloVe file."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from botmux.building.training.model_cache import cached
from botmux.errors import ContentError, Place
from botmux.language.folding import fold
from botmux.messages import tr
from botmux.runtime.release.files import Floats, write_arrays, write_json
from botmux.search.models.encoder import Encoder
from botmux.search.models.workers import usable_cores

SIZE = 128
MAX_WORDS = 200_000
_SAMPLE = 3000


def main_directions(centred: Floats) -> Floats:
    """The first principal components, as columns."""
    directions: Floats = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :SIZE]
    return directions


def _reduced(vectors: Floats) -> Floats:
    """Centred, and cut to the main directions."""
    centred = vectors - vectors.mean(0)
    directions = main_directions(centred)
    return np.pad(centred @ directions, ((0, 0), (0, SIZE - directions.shape[1])))


def _distil(encoder: Encoder, out: Path) -> None:
    """Encodes a sample of the pieces alone, and carries that over to all by a linear map from the input embeddings."""
    import onnx  # Seconds to import, and this runs once on a machine.

    tokenizer = encoder.tokenizer
    count = tokenizer.get_vocab_size()
    tables = (t for t in onnx.load(encoder.folder / "model.onnx").graph.initializer if len(t.dims) == 2)
    inputs = onnx.numpy_helper.to_array(max(tables, key=lambda table: table.dims[0]))[:count].astype(np.float32)
    inputs -= inputs.mean(0)
    inputs /= inputs.std()
    sample = np.random.default_rng(0).permutation(count)[:_SAMPLE]
    first, *_, last = tokenizer.encode("a").ids
    with ThreadPoolExecutor(usable_cores()) as pool:
        alone = np.array(
            list(pool.map(lambda i: encoder.transformer.run([first, i, last], [0] * 3)[0], sample.tolist()))
        )
    known = inputs[sample]
    mapping = np.linalg.solve(
        known.T @ known + 0.1 * len(known) * np.eye(known.shape[1]), known.T @ (alone - alone.mean(0))
    )
    write_arrays(out, vectors=_reduced(inputs @ mapping.astype(np.float32)).astype(np.float16))


def distilled_vectors(encoder: Encoder, progress: Callable[[str], None]) -> Path:
    """A folder for botmux.search.matching.word_vectors, with a vector for each of the encoder's pieces."""

    def make(out: Path) -> None:
        progress(tr("distilling word vectors from the encoder (once on this machine)"))
        _distil(encoder, out)

    return cached(f"words-v1-{encoder.tag}", make)


def import_vectors(path: Path, out: Path) -> None:
    """Reads the text form of word2vec or GloVe, whose commonest words come first."""
    found: dict[str, Floats] = {}
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            word, *values = line.split() or [""]
            if len(values) < 2:  # word2vec's first line, or an empty one.
                continue
            size = len(next(iter(found.values()), values))
            try:
                vector = np.array(values[-size:], np.float32).reshape(size)
            except ValueError:
                problem = tr(
                    "not a word and {size} numbers. Word vectors must be in the text form of word2vec or GloVe.",
                    size=size,
                )
                raise ContentError(Place(path.name, number, "line"), problem) from None
            if len(values) == size:
                found.setdefault(fold(word), vector)
            if len(found) == MAX_WORDS:
                break
    if not found:
        raise ContentError(path.name, tr("there are no word vectors in it."))
    write_arrays(out, vectors=_reduced(np.nan_to_num(np.array(list(found.values())))).astype(np.float16))
    write_json(out / "words.json", list(found))
