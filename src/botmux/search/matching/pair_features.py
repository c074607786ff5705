"""Compares a message with stored questions."""

from collections.abc import Iterator, Sequence, Set
from itertools import accumulate, compress

import numpy as np

from botmux.search.matching.profile import Profile
from botmux.search.matching.vocabulary import Vocabulary

# Each feature's name, and whether more of it can only help (1), only hurt (-1) or do either (0).
PAIR_FEATURES = {
    "word_jaccard": 1,
    "bigram_jaccard": 1,
    "tfidf_cosine": 1,
    "core_jaccard": 1,
    "non_core_jaccard": 1,
    "message_units_found": 1,
    "question_units_found": 1,
    "message_nouns_found": 1,
    "question_nouns_found": 1,
    "sif_cosine": 1,
    "message_moved": -1,
    "question_moved": -1,
    "message_worst_move": -1,
    "question_worst_move": -1,
    "message_words_of_others": -1,
    "rest_cosine": 1,
    "message_rest": -1,
    "question_rest": -1,
    "negation_differs": -1,
    "kinds_agree": 1,
    "codes_agree": 1,
    "opposed": -1,
    "entities_agree": 1,
    "question_length": 0,
    "other_language": 1,
}


def _jaccard(first: Set[object], second: Set[object]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared or 1)


def _found(wanted: Set[str], among: Set[str]) -> float:
    return len(wanted & among) / len(wanted) if wanted else 0.5


def _agreement(first: Set[object], second: Set[object]) -> float:
    """1 for the same, -1 for nothing shared, and 0 where either has nothing to say."""
    return 2 * _jaccard(first, second) - 1 if first and second else 0.0


def _unshared(text: Profile, other: Profile) -> list[bool]:
    return [stem not in other.weights and not other.core_units.issuperset(stem) for stem in text.core]


def opposed(first: Set[int], second: Set[int]) -> bool:
    return bool(first) and any(side ^ 1 in second and side not in second and side ^ 1 not in first for side in first)


def _by_vectors(message: Profile, questions: Sequence[Profile], vocabulary: Vocabulary) -> Iterator[list[float]]:
    """The features from sif_cosine to question_rest. All questions go through NumPy together, whose calls are dear."""
    count, ends = len(questions), list(accumulate(len(question.core) for question in questions))
    starts = [0, *ends[:-1]]
    vectors = np.concatenate([question.core_vectors for question in questions])
    weights = np.concatenate([question.core_weights for question in questions])
    # The relaxed Word Mover's Distance: each word moves, with its weight, to the nearest word of the other text.
    distances = 1 - vectors.dot(message.core_vectors.T)
    forths = (np.minimum.reduceat(distances, starts) * message.core_weights).tolist()
    backs = (np.minimum.reduce(distances, 1) * weights).tolist()
    # Two texts about one long name look alike. What is left of each without the shared words says what is asked.
    left = np.zeros((count, len(weights)), np.float32)
    for row, question in enumerate(questions):
        left[row, starts[row] : ends[row]] = _unshared(question, message)
    own_rests = (message.core_weights * [_unshared(message, question) for question in questions]).dot(
        message.core_vectors
    )
    rows = np.concatenate([own_rests, (left * weights).dot(vectors), [message.sif, *(q.sif for q in questions)]])
    dots = rows.dot(rows.T).item
    known, total = list(map(vocabulary.knows, message.core)), sum(message.core_weights.tolist())
    for row, (question, forth) in enumerate(zip(questions, forths, strict=True)):
        back, other = backs[starts[row] : ends[row]], count + row
        sizes = dots(row, row) ** 0.5, dots(other, other) ** 0.5
        yield [
            dots(2 * count, 2 * count + 1 + row),
            sum(forth) / total,
            sum(back) / sum(question.core_weights.tolist()),
            max(forth),
            max(back),
            max(compress(forth, known), default=0.0),
            dots(row, other) / (sizes[0] * sizes[1]) if min(sizes) > 0.01 else 0.5,
            *sizes,
        ]


def pair_features(message: Profile, questions: Sequence[Profile], vocabulary: Vocabulary) -> list[list[float]]:
    """For each question, in the order of PAIR_FEATURES."""
    weights, core = message.weights, set(message.core)
    rows = []
    for question, by_vectors in zip(questions, _by_vectors(message, questions, vocabulary), strict=True):
        shared = [weight * weight for stem, weight in weights.items() if stem in question.weights]
        rows.append(
            [
                len(shared) / (len(weights) + len(question.weights) - len(shared)),
                _jaccard(message.bigrams, question.bigrams),
                sum(shared) / (message.length * question.length),
                _jaccard(core, set(question.core)),
                _jaccard(message.non_core, question.non_core),
                _found(message.core_units, question.core_units),
                _found(question.core_units, message.core_units),
                _found(message.nouns, question.weights.keys()),
                _found(question.nouns, weights.keys()),
                *by_vectors,
                message.negated != question.negated,
                _agreement(message.kinds, question.kinds),
                _agreement(message.codes, question.codes),
                opposed(message.sides, question.sides),
                _agreement(message.entities, question.entities),
                len(question.core),
                {message.language, question.language} == {"zh", "en"},
            ]
        )
    return rows
