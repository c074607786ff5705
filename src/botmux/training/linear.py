"""Linear classifiers, exported with the inputs of a DSSM so that the same code serves both."""

import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from scipy.sparse import csr_matrix, hstack
from sklearn.svm import LinearSVC

from botmux.matching.vocabulary import GramTable
from botmux.release.files import Floats
from botmux.training.questions import Examples, gram_matrix
from botmux.training.word_vectors import main_directions

# From an SVM's margins, -1 to 1, to the range of the networks' logits.
_TO_LOGITS = 5
_VECTOR_WEIGHT = 1.5


def _export(by_gram: Floats, by_vector: Floats, bias: Floats, path: Path) -> None:
    scale = max(float(np.abs(by_gram).max()), 1e-6) / 127
    constants = {"table": np.rint(by_gram / scale).astype(np.int8), "bias": bias, "first": np.array([0])}
    inputs = {"grams": onnx.TensorProto.INT64, "weights": onnx.TensorProto.FLOAT}
    nodes = [
        helper.make_node("Gather", ["table", "grams"], ["rows"]),
        # Not DequantizeLinear: ONNX Runtime's optimiser carries that through Squeeze as unsigned, and loses the signs.
        helper.make_node("Cast", ["rows"], ["real"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Squeeze", ["real", "first"], ["matrix"]),
        helper.make_node("Gemm", ["weights", "matrix", "bias"], ["lexical"], alpha=scale),
    ]
    if len(by_vector):
        constants["by_vector"], inputs["sentence"] = by_vector, onnx.TensorProto.FLOAT
        nodes.append(helper.make_node("Gemm", ["sentence", "by_vector", "lexical"], ["fused"]))
    graph = helper.make_graph(
        nodes,
        "linear",
        [helper.make_tensor_value_info(name, kind, [1, None]) for name, kind in inputs.items()],
        [helper.make_tensor_value_info(nodes[-1].output[0], onnx.TensorProto.FLOAT, [1, len(bias)])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)


def train_linear(examples: Examples, classes: int, table: GramTable, path: Path, seed: int, fused: bool) -> None:
    """One SVM for each class against the rest, on the n-grams and, if `fused`, the sentence vector.

    A class with no example scores as the rest do.
    """
    inputs, mean = gram_matrix(examples.texts, table), examples.vectors.mean(0)
    # The vector's main directions do as well as all of it, in half of the time.
    directions = _VECTOR_WEIGHT * main_directions(examples.vectors - mean)[:, : None if fused else 0]
    inputs = hstack([inputs, csr_matrix((examples.vectors - mean) @ directions)], format="csr")
    weights, bias = np.zeros((inputs.shape[1], classes), np.float32), np.full(classes, -1, np.float32)
    if len(present := np.unique(examples.entries)) > 1:
        with warnings.catch_warnings(action="ignore"):
            model = LinearSVC(C=0.5 if fused else 1, tol=0.1, dual=True, random_state=seed).fit(
                inputs, examples.entries
            )
        signs = np.array([-1, 1]) if len(present) == 2 else 1
        weights[:, present], bias[present] = model.coef_.T * signs, model.intercept_ * signs
    by_gram, by_direction = np.split(_TO_LOGITS * weights, [len(table.hashes)])
    by_vector = directions @ by_direction
    _export(by_gram, by_vector[: None if fused else 0], _TO_LOGITS * (bias + 1) - mean @ by_vector, path)
