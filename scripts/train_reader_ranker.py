"""Trains the trees that rank the reader's sentences: python -m scripts.train_reader_ranker DATA_FOLDER"""

import sys
from collections.abc import Sequence
from pathlib import Path

import lightgbm
import numpy as np

from botmux.building.training.trees import export_trees, fit_trees
from botmux.language.detection import Language
from botmux.runtime.release.files import Floats
from scripts.train_reader_data import CORPORA, LANGUAGES, ReaderCase, make_cases

OUT = Path(__file__).resolve().parent.parent / "services/reader/data"
# The smaller corpus has the shorter questions, which are more like customers'.
WEIGHTS = {CORPORA[0]: 2.5}


def fit(cases: Sequence[ReaderCase], language: Language, rounds: int = 250) -> lightgbm.Booster:
    """A softmax over a question's quotes and "no answer", whose score is fixed at zero."""
    sizes = [len(case.right) for case in cases]
    starts = np.cumsum([0, *sizes[:-1]])
    right = np.concatenate([case.right for case in cases])
    weights = np.repeat([WEIGHTS.get(case.asked.corpus, 1) for case in cases], sizes)

    def objective(scores: Floats, _: object) -> tuple[Floats, Floats]:
        odds = np.exp(scores)
        shares = odds / np.repeat(1 + np.add.reduceat(odds, starts), sizes)
        wanted = odds * right / np.repeat(np.add.reduceat(odds * right, starts) + 1e-30, sizes)
        return weights * (shares - wanted), weights * np.maximum(shares * (1 - shares), 1e-6)

    table = np.concatenate([case.features[language] for case in cases])
    settings = {"feature_fraction": 0.35, "lambda_l2": 30, "max_bin": 63, "num_leaves": 20, "min_data_in_leaf": 100}
    return fit_trees(table, right, rounds, objective=objective, learning_rate=0.06, max_delta_step=3, **settings)


def predict(booster: lightgbm.Booster, cases: Sequence[ReaderCase], language: Language) -> list[Floats]:
    scores = np.asarray(booster.predict(np.concatenate([case.features[language] for case in cases])), np.float32)
    return np.split(scores, np.cumsum([len(case.right) for case in cases])[:-1])


def main(cases: Sequence[ReaderCase]) -> None:
    for language in LANGUAGES:
        export_trees(fit(cases, language), OUT / f"ranker-{language}.onnx")


if __name__ == "__main__":
    main(make_cases(Path(sys.argv[1])))
