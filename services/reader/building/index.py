"""Writes the passages and their indexes, for botmux.services.reader.retrieval.search."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from botmux.building.training.postings import bm25_matrix, count_matrix, write_postings
from botmux.content.settings.reader import RetrievalSettings
from botmux.language.folding import fold
from botmux.runtime.release.files import Floats, write_arrays
from botmux.services.reader.retrieval.passages import KeyedPassage, write_passages
from botmux.services.reader.retrieval.terms import terms_of


def write_index(folder: Path, passages: Sequence[KeyedPassage], settings: RetrievalSettings) -> None:
    write_passages(folder / "passages", passages)
    totals: Counter[str] = Counter()

    def counted(keyed: KeyedPassage) -> list[str]:
        terms = terms_of(keyed.whole)
        totals.update(terms)
        return terms

    documents = map(counted, passages)
    if settings.scoring == "bm25":
        terms, weights = bm25_matrix(documents)
    else:
        terms, weights = count_matrix([Counter(map(sys.intern, document)) for document in documents])
    background = np.array([totals[term] for term in terms], np.float64) / (totals.total() or 1)
    if settings.scoring == "likelihood":
        # Dirichlet smoothing splits into a weight for each term that a passage holds, and an offset for its length.
        lengths = np.asarray(weights.sum(1)).ravel()
        prior = settings.smoothing * lengths.mean() or 1
        weights.data = np.log1p(weights.data / (prior * background[weights.indices]))
        write_arrays(folder, offsets=np.log(prior / (lengths + prior)).astype(np.float32))
    write_postings(folder / "postings", terms, weights)
    write_arrays(folder, background=background)


def write_dense(folder: Path, passages: Sequence[KeyedPassage], vectors: Callable[[Sequence[str]], Floats]) -> None:
    from botmux.search.retrieval.dense import DenseIndex, dense_index  # FAISS is slow to import.

    texts = [fold(" ".join((one.passage.title, one.passage.section, *one.passage.quotes))) for one in passages]
    DenseIndex(dense_index(vectors(texts))).save(folder / "dense.faiss")
