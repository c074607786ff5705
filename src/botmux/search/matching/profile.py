"""All that the pair features need to know about one text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from botmux.language.detection import detect_language
from botmux.language.lexicon.antonyms import sides_of
from botmux.language.lexicon.negation import NEGATION
from botmux.language.lexicon.questions import question_types
from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.language.stemming import stems
from botmux.language.words import units
from botmux.runtime.release.files import Floats
from botmux.search.matching.vocabulary import Vocabulary
from botmux.search.matching.word_vectors import WordVectors

MAX_WORDS = 64
_CODE = re.compile(r"[a-z]*[0-9]+(?:\.[0-9]+)*[a-z0-9]*")
_DIGITS = re.compile(r"[0-9]+(?:\.[0-9]+)*")


# A turn compares one message with each of its candidates.
@lru_cache(maxsize=256)
def codes_of(folded: str) -> frozenset[str]:
    """Numbers and model codes. Only the digits count unless a letter leads, so "5kg" and "5 kg" agree."""
    return frozenset(c if c[0].isalpha() and len(c) < 8 else _DIGITS.findall(c)[0] for c in _CODE.findall(folded))


@dataclass(frozen=True, slots=True)
class Profile:
    # Each distinct stem and its weight.
    weights: dict[str, float]
    length: float
    # The stems that name the subject, with their weights and vectors in the same order.
    core: tuple[str, ...]
    core_weights: Floats
    core_vectors: Floats
    non_core: frozenset[str]
    nouns: frozenset[str]
    # The units of the core words: for Chinese they agree where two segmentations do not.
    core_units: frozenset[str]
    bigrams: frozenset[tuple[str, str]]
    sif: Floats
    negated: bool
    kinds: frozenset[int]
    codes: frozenset[str]
    sides: frozenset[int]
    entities: frozenset[int]
    language: str | None


def profile_of(folded: str, words: Sequence[str], vocabulary: Vocabulary, vectors: WordVectors) -> Profile:
    words = list(words[:MAX_WORDS]) or [""]
    stemmed = stems(words)
    spelling = dict(zip(stemmed, words, strict=True))
    weights = {stem: vocabulary.weight(stem) for stem in spelling}
    core = tuple(stem for stem, word in spelling.items() if word not in STOP_WORDS) or tuple(spelling)
    core_weights = np.array([weights[stem] for stem in core], np.float32)
    core_vectors = vectors.of([spelling[stem] for stem in core])
    # Smooth inverse frequency: rare words weigh more, and the common direction is already out of the vectors.
    sif = core_weights @ core_vectors
    return Profile(
        weights=weights,
        length=sum(weight * weight for weight in weights.values()) ** 0.5,
        core=core,
        core_weights=core_weights,
        core_vectors=core_vectors,
        non_core=frozenset(spelling.keys() - core),
        nouns=frozenset(stem for stem in core if vocabulary.is_noun(spelling[stem])),
        core_units=frozenset(units(" ".join(core))),
        bigrams=frozenset(pairwise(units(" ".join(stemmed)))),
        sif=sif / np.float32(max(float(sif @ sif) ** 0.5, 1e-9)),
        negated=bool(NEGATION.search(folded)),
        kinds=question_types(folded),
        codes=codes_of(folded),
        sides=sides_of(folded),
        entities=vocabulary.entities(folded),
        language=detect_language(folded),
    )
