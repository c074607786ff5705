"""A linear classifier on hashed n-grams, exported with the inputs of a DSSM so that the same code serves both."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from scipy.sparse import csr_matrix

from botmux.matching.vocabulary import GramTable
from botmux.release.files import Floats, Ints

# From an SVM's margins, -1 to 1, to the range of the networks' logits.
_TO_LOGITS = 5


def gram_matrix(texts: Sequence[str], table: GramTable) -> Any:
    """A sparse row of TF-IDF weights for each text."""
    grams = [table.of(text) for text in texts]
    starts = np.cumsum([0, *(len(g.rows) for g in grams)])
    weights, rows = np.concatenate([g.weights * (g.rows > 0) for g in grams]), np.concatenate([g.rows for g in grams])
    matrix = csr_matrix((weights, rows.astype(np.int32), starts.astype(np.int32)), (len(texts), len(table.hashes)))
    matrix.sum_duplicates()
    return matrix


def _export(weights: Floats, bias: Floats, path: Path) -> None:
    scale = max(float(np.abs(weights).max()), 1e-6) / 127
    constants = {"table": np.rint(weights / scale).astype(np.int8), "bias": bias}
    nodes = [
        helper.make_node("Gather", ["table", "grams"], ["rows"]),
        # Not DequantizeLinear: ONNX Runtime's optimiser carries that through Squeeze as unsigned, and loses the signs.
        helper.make_node("Cast", ["rows"], ["real"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Squeeze", ["real", "first"], ["matrix"]),
        helper.make_node("Gemm", ["weights", "matrix", "bias"], ["scores"], alpha=scale),
    ]
    graph = helper.make_graph(
        nodes,
        "linear",
        [
            helper.make_tensor_value_info("grams", onnx.TensorProto.INT64, [1, None]),
            helper.make_tensor_value_info("weights", onnx.TensorProto.FLOAT, [1, None]),
        ],
        [helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, [1, len(bias)])],
        [numpy_helper.from_array(value, name) for name, value in (constants | {"first": np.array([0])}).items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)


def train_linear(texts: Sequence[str], labels: Ints, classes: int, table: GramTable, path: Path, seed: int) -> None:
    """One SVM for each class against the rest. A class with no example scores as the rest do."""
    from sklearn.svm import LinearSVC  # Seconds to import, and the smallest bots need none.

    weights, bias = np.zeros((len(table.hashes), classes), np.float32), np.full(classes, -1, np.float32)
    if len(present := np.unique(labels)) > 1:
        with warnings.catch_warnings(action="ignore"):
            model = LinearSVC(tol=1e-2, dual=True, random_state=seed).fit(gram_matrix(texts, table), labels)
        signs = np.array([-1, 1]) if len(present) == 2 else 1
        weights[:, present], bias[present] = model.coef_.T * signs, model.intercept_ * signs
    _export(_TO_LOGITS * weights, _TO_LOGITS * (bias + 1), path)
