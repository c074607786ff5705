"""Trains the escalation detector on the shipped messages, which are model-written and model-labelled.

In data/, `escalating` has the positives, `calm` the hard negatives, and `ordinary` a sample of the support corpus.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from botmux.building.context import BuildContext
from botmux.building.training.model_cache import cached
from botmux.language.rewriting import Rewriter
from botmux.messages import tr
from botmux.router.handoff.escalation import BUCKETS, ngram_features
from botmux.runtime.release.files import Floats, digest, write_arrays
from botmux.runtime.release.store import link_tree
from botmux.search.models.encoder import Encoder

# Raise it when the features or the training change, so that cached models are trained again.
_VERSION = 1
# The threshold is the one at which this share of ordinary messages raises an alarm, in cross-validation.
# It is well under the 1% that is aimed at, since the messages of other businesses raise more.
_FALSE_ALARMS = 0.0035


def shipped_messages(language: str) -> dict[str, list[str]]:
    paths = {kind: Path(__file__).parent / f"data/{kind}_{language}.txt" for kind in ("escalating", "calm", "ordinary")}
    return {kind: path.read_text("utf-8").splitlines() for kind, path in paths.items()}


def _features(queries: Sequence[str], encoder: Encoder) -> Any:
    ngrams = sparse.lil_matrix((len(queries), BUCKETS))
    for row, (buckets, value) in enumerate(map(ngram_features, queries)):
        ngrams[row, buckets] = value
    return sparse.hstack([ngrams, sparse.csr_matrix(encoder.encode_all(queries))], format="csr")


def train_detector(messages: dict[str, list[str]], encoder: Encoder) -> Floats:
    # Without the bot's synonyms, so that all bots with this encoder share the model.
    prepare = Rewriter({}).prepare
    features = _features([prepare(text) for texts in messages.values() for text in texts], encoder)
    kinds = np.repeat(list(messages), list(map(len, messages.values())))
    model = LogisticRegression(C=3, solver="liblinear", dual=True, max_iter=1000, random_state=0)
    labels, folds = kinds == "escalating", StratifiedKFold(10, shuffle=True, random_state=0)
    scores = cross_val_predict(model, features, labels, cv=folds, method="decision_function")
    threshold = np.quantile(scores[kinds == "ordinary"], 1 - _FALSE_ALARMS)
    model.fit(features, labels)
    return np.append(model.coef_[0], model.intercept_ - threshold).astype(np.float32)


def write_escalation(folder: Path, context: BuildContext) -> None:
    """Writes what botmux.router.handoff.escalation reads into a folder of its own."""

    def train(language: str, out: Path) -> None:
        context.progress(tr("learning to notice escalation in {language} (once on this machine)", language=language))
        write_arrays(out, **{language: train_detector(shipped_messages(language), context.encoder)})

    for language in context.settings.languages:
        name = f"escalation-{language}-{digest(_VERSION, context.encoder.tag, shipped_messages(language))}"
        link_tree(cached(name, partial(train, language)), folder)
