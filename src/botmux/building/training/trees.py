"""Boosted trees: fitted by LightGBM and served as ONNX, since importing LightGBM costs a server seconds."""

from pathlib import Path
from typing import Any

import lightgbm
import onnx
from numpy.typing import NDArray
from onnx import helper

from botmux.runtime.release.files import Floats


def fit_trees(features: Floats, labels: NDArray[Any], rounds: int, **settings: object) -> lightgbm.Booster:
    """Log-odds of a 0/1 label, unless `settings` name another objective. The same data gives the same trees."""
    defaults = {"objective": "binary", "learning_rate": 0.07, "num_leaves": 15, "min_data_in_leaf": 40}
    fixed = {"deterministic": True, "force_row_wise": True, "num_threads": 1, "use_missing": False, "verbosity": -1}
    return lightgbm.train(defaults | settings | fixed, lightgbm.Dataset(features, labels), rounds)


def export_trees(booster: lightgbm.Booster, path: Path) -> None:
    """The model takes `features` [rows, columns], and gives the raw scores [rows, 1]."""
    nodes: list[dict[str, Any]] = []
    leaves: list[dict[str, Any]] = []

    def add(tree: int, node: dict[str, Any], first: int) -> int:
        number = len(nodes) - first
        row = {"treeids": tree, "nodeids": number, "featureids": 0, "modes": "LEAF", "values": 0.0}
        nodes.append(row := row | {"truenodeids": 0, "falsenodeids": 0})
        if "leaf_value" in node:
            leaves.append({"treeids": tree, "nodeids": number, "ids": 0, "weights": float(node["leaf_value"])})
        else:
            row |= {"featureids": node["split_feature"], "modes": "BRANCH_LEQ", "values": float(node["threshold"])}
            row["truenodeids"] = add(tree, node["left_child"], first)
            row["falsenodeids"] = add(tree, node["right_child"], first)
        return number

    for number, tree in enumerate(booster.dump_model()["tree_info"]):
        add(number, tree["tree_structure"], len(nodes))
    columns: dict[str, Any] = {
        f"{prefix}_{key}": [row[key] for row in rows]
        for prefix, rows in (("nodes", nodes), ("target", leaves))
        for key in rows[0]
    }
    ensemble = helper.make_node(
        "TreeEnsembleRegressor", ["features"], ["scores"], domain="ai.onnx.ml", n_targets=1, **columns
    )
    graph = helper.make_graph(
        [ensemble],
        "trees",
        [helper.make_tensor_value_info("features", onnx.TensorProto.FLOAT, [None, booster.num_feature()])],
        [helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, [None, 1])],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
