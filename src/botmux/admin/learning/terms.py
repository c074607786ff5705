"""The words that say what a question is about."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.language.stemming import stems
from botmux.language.words import words
from botmux.runtime.release.files import Floats

_MOST_OF_A_QUESTION = 40
_MOST_COLUMNS = 2000


def terms_of(folded: str) -> dict[str, str]:
    """Each stem, with the word that stands for it."""
    core = [word for word in words(folded) if word not in STOP_WORDS and not word.isdigit()][:_MOST_OF_A_QUESTION]
    return dict(zip(stems(core), core, strict=True))


def term_matrix(questions: Sequence[Collection[str]]) -> Floats:
    """A row for each question, with a 1 for each of the commonest terms that it holds."""
    common = Counter(chain.from_iterable(questions)).most_common(_MOST_COLUMNS)
    columns = {term: column for column, (term, _) in enumerate(common)}
    matrix = np.zeros((len(questions), len(columns)), np.float32)
    for row, terms in enumerate(questions):
        matrix[row, [columns[term] for term in terms if term in columns]] = 1
    return matrix
