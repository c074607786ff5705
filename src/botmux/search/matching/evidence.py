"""Gathers the evidence for each of the few entries that a message may mean."""

import math
from dataclasses import dataclass

import numpy as np

from botmux.runtime.release.files import Floats, Ints
from botmux.search.matching.pair_features import PAIR_FEATURES, pair_features
from botmux.search.matching.profile import profile_of
from botmux.search.matching.questions import SKETCH_SCALE, Mask, Query, Questions
from botmux.search.retrieval.ranking import top

CANDIDATES = 6
_SIGNALS = ("dense_ridge", "joint_ridge", "lexical_ridge", "cosine", "gram_cosine", "bm25")
# As PAIR_FEATURES. A lead is over the best of the other entries.
FEATURES = {
    **dict.fromkeys(_SIGNALS, 1),
    **{f"{name}_lead": 1 for name in _SIGNALS},
    "rival_cosine": 0,
    "rival_gram_cosine": 0,
    "beyond_rival": 1,
    "beyond_rival_grams": 1,
    "spread": 0,
    "entry_size": 0,
    "crowding": -1,
    "novelty": 0,
    "known_grams": 0,
    "message_length": 0,
    **PAIR_FEATURES,
}
COLUMN = {name: column for column, name in enumerate(FEATURES)}
# For each ridge: the dense kernel's share beside the lexical one, and the penalty.
_DENSE_SHARE = np.array([1.0, 0.7, 0.0], np.float32)[:, None, None]
_PENALTY = np.array([0.1, 0.1, 0.4], np.float32)[:, None, None]
KERNEL_SHARPNESS = 2


@dataclass(frozen=True, slots=True)
class Evidence:
    entries: Ints
    # For each entry, its question that is most like the message.
    questions: Ints
    # A row for each entry, and a column for each of FEATURES.
    features: Floats


def _ridge_weights(dense: Floats, lexical: Floats) -> tuple[Floats, float]:
    """Kernel ridge regression, fitted for this message on the recalled questions alone.

    It learns which differences matter between neighbouring entries as well as a classifier trained on everything
    does, but needs no training, works with one question an entry, and costs the same at any size.
    The matrices hold cosines among the questions, with the message last. Returns, for each ridge, the vote of each
    question, and how much of the message the questions leave unexplained.
    """
    kernels = _DENSE_SHARE * np.exp(KERNEL_SHARPNESS * (dense - 1)) + (1 - _DENSE_SHARE) * lexical
    among, to_message = kernels[:, :-1, :-1], kernels[:, :-1, -1:]
    votes = np.linalg.solve(among + _PENALTY * np.eye(len(dense) - 1, dtype=np.float32), to_message)[:, :, 0]
    return votes, 1 - float(votes[0] @ to_message[0, :, 0])


def _leads(signals: Floats) -> Floats:
    ranked = np.sort(signals, axis=1)
    best, second = ranked[:, -1:], ranked[:, -2:-1] if signals.shape[1] > 1 else 0.3 * ranked
    return signals - np.where(signals == best, second, best)


def gather(
    index: Questions, query: Query, vector: Floats, visible: Mask | None = None, hints: Floats | None = None
) -> Evidence | None:
    """None where there is no question to recall. `hints` are a network's logits, which help to pick the few."""
    recalled = index.recall(query, vector, visible)
    if not len(recalled):
        return None
    vectors = np.concatenate([index.dense.vectors(recalled), vector[None]])
    sketches = np.concatenate([index.sketches.take(recalled, 0), SKETCH_SCALE * query.grams.sketch()[None]])
    dense, lexical = vectors @ vectors.T, sketches @ sketches.T / SKETCH_SCALE**2
    votes, novelty = _ridge_weights(dense, lexical)

    owners = index.entry_of[recalled]
    starts = np.concatenate([[True], owners[1:] != owners[:-1]]).nonzero()[0]
    entries = owners[starts]
    bm25 = query.lexical[recalled]
    nearness = np.array([dense[-1, :-1], lexical[-1, :-1], bm25 / max(float(bm25.max()), 1e-6)])
    signals = np.concatenate([np.add.reduceat(votes, starts, axis=1), np.maximum.reduceat(nearness, starts, axis=1)])
    promise = signals[0] + signals[1] + signals[3] + (0 if hints is None else hints[entries] / 4)
    kept = top(promise, CANDIDATES)
    # The encoder knows few technical terms, so the entry that the words point to is always a candidate.
    if (by_words := signals[2].argmax()) not in kept:
        kept[-1] = by_words

    own = owners == entries[kept, None]
    best = np.where(own, nearness[0] + 0.3 * nearness[1], -9).argmax(1)
    # How close the entry's question is to other entries: among near twins a message has to be closer still.
    rivals = np.array([np.where(own, 0, matrix[best, :-1]).max(1) for matrix in (dense, lexical)])
    own[np.arange(len(kept)), best] = False
    spread = np.where(own, dense[best, :-1], 0).max(1)

    message = profile_of(query.text, query.words, index.vocabulary, index.word_vectors)
    common = [index.crowding, novelty, query.grams.known_share, len(message.core)]
    questions, entries = recalled[best], entries[kept]
    pairs = pair_features(message, list(map(index.profile, questions.tolist())), index.vocabulary)
    sizes = index.sizes[entries].tolist()
    rest = [[math.log(min(size, 30)), *common, *pair] for size, pair in zip(sizes, pairs, strict=True)]
    own_signals = signals.take(kept, 1)
    columns = np.concatenate([own_signals, _leads(signals).take(kept, 1), rivals, own_signals[3:5] - rivals, [spread]])
    return Evidence(entries, questions, np.concatenate([columns.T, rest], 1, dtype=np.float32))
