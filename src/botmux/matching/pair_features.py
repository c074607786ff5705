"""Compares a message with one stored question."""

from collections.abc import Set

from botmux.matching.profile import Profile
from botmux.matching.vocabulary import Vocabulary
from botmux.release.files import Floats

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


def _rest(text: Profile, other: Profile) -> Floats:
    unshared = [stem not in other.weights and not other.core_units.issuperset(stem) for stem in text.core]
    rest: Floats = (text.core_weights * unshared) @ text.core_vectors
    return rest


def opposed(first: Set[int], second: Set[int]) -> bool:
    return any(side ^ 1 in second and side not in second and side ^ 1 not in first for side in first)


def pair_features(message: Profile, question: Profile, vocabulary: Vocabulary) -> list[float]:
    """In the order of PAIR_FEATURES."""
    shared = [weight for stem, weight in message.weights.items() if stem in question.weights]
    # The relaxed Word Mover's Distance: each word moves, with its weight, to the nearest word of the other text.
    similar = message.core_vectors @ question.core_vectors.T
    forth = ((1 - similar.max(1)) * message.core_weights).tolist()
    back = ((1 - similar.max(0)) * question.core_weights).tolist()
    elsewhere = [moved for stem, moved in zip(message.core, forth, strict=True) if vocabulary.knows(stem)]
    # Two texts about one long name look alike. What is left of each without the shared words says what is asked.
    message_rest, question_rest = _rest(message, question), _rest(question, message)
    sizes = [float(rest @ rest) ** 0.5 for rest in (message_rest, question_rest)]
    return [
        _jaccard(message.weights.keys(), question.weights.keys()),
        _jaccard(message.bigrams, question.bigrams),
        sum(weight * weight for weight in shared) / (message.length * question.length),
        _jaccard(set(message.core), set(question.core)),
        _jaccard(message.non_core, question.non_core),
        _found(message.core_units, question.core_units),
        _found(question.core_units, message.core_units),
        _found(message.nouns, question.weights.keys()),
        _found(question.nouns, message.weights.keys()),
        float(message.sif @ question.sif),
        sum(forth) / sum(message.core_weights.tolist()),
        sum(back) / sum(question.core_weights.tolist()),
        max(forth),
        max(back),
        max(elsewhere, default=0.0),
        float(message_rest @ question_rest) / (sizes[0] * sizes[1]) if min(sizes) > 0.01 else 0.5,
        *sizes,
        message.negated != question.negated,
        _agreement(message.kinds, question.kinds),
        _agreement(message.codes, question.codes),
        opposed(message.sides, question.sides),
        _agreement(message.entities, question.entities),
        len(question.core),
        {message.language, question.language} == {"zh", "en"},
    ]
