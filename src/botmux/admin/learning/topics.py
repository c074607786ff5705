"""Groups questions into topics, and names each by its keywords."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from botmux.admin.learning.linkage import average_linkage
from botmux.admin.learning.lsi import latent_vectors
from botmux.admin.learning.terms import term_matrix
from botmux.admin.learning.unigrams import mixture_of_unigrams
from botmux.runtime.release.files import Floats, Ints

# These come from benchmarks/gaps_topics.py --tune.
LEAST_COSINE = 0.3
LEAST_LATENT_COSINE = 0.1
SMOOTHING = 0.1
_RANK = 100
# How many FAQ questions are sampled to estimate the domain's mean vector.
REFERENCES = 64
# Shrinkage: with this many references, half of their mean is subtracted. With none, the threshold is raised by
# _UNCENTRED.
_HALF_TRUSTED = 4
_UNCENTRED = 0.1
_KEYWORDS = 5


def by_encoder(vectors: Floats, references: Floats, least: float = LEAST_COSINE) -> Ints:
    """Clusters the vectors after subtracting the mean of `references`, which are different entries' questions.

    Centring removes what all the questions of a business share, so one threshold suits any domain and language.
    """
    weight = len(references) + _HALF_TRUSTED
    centred = vectors - references.sum(axis=0) / weight
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    return average_linkage(centred, least + _UNCENTRED * _HALF_TRUSTED / weight)


def by_lsi(questions: Sequence[Collection[str]], least: float = LEAST_LATENT_COSINE) -> Ints:
    return average_linkage(latent_vectors(term_matrix(questions), _RANK), least)


def by_unigrams(questions: Sequence[Collection[str]], smoothing: float = SMOOTHING) -> Ints:
    return mixture_of_unigrams(term_matrix(questions), smoothing)


def keywords(topic: Sequence[Mapping[str, str]], everywhere: Mapping[str, int], questions: int) -> list[str]:
    """The terms that are common in a topic and rare among all questions, each as it was most often typed."""
    counts = Counter(term for terms in topic for term in terms)
    spellings = {
        term: word for (term, word), _ in Counter(p for terms in topic for p in terms.items()).most_common()[::-1]
    }
    # A keyword of a large topic must occur in two questions. Single characters are down-weighted.
    least = min(2, max(counts.values(), default=0)) if len(topic) > 2 else 1
    scores = {
        term: count * math.log1p(questions / everywhere[term]) / (2 if len(term) == 1 else 1)
        for term, count in counts.items()
        if count >= least and not (len(term) == 1 and term.isascii())
    }
    return [spellings[term] for term in sorted(scores, key=lambda term: -scores[term])[:_KEYWORDS]]
