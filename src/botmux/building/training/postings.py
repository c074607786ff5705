"""Writes inverted indexes for botmux.search.retrieval.postings."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from rank_bm25 import BM25Plus
from scipy.sparse import csr_matrix

from botmux.search.retrieval.postings import Postings

# BM25's usual parameters.
_K1, _B = 1.2, 0.75


def count_matrix(documents: Sequence[Mapping[str, float]]) -> tuple[list[str], Any]:
    """The terms, and a sparse matrix with a row for each document and a column for each term."""
    terms = {term: index for index, term in enumerate(dict.fromkeys(chain.from_iterable(documents)))}
    columns = np.fromiter(map(terms.__getitem__, chain.from_iterable(documents)), np.int32)
    values = np.fromiter(chain.from_iterable(document.values() for document in documents), np.float32)
    starts = np.cumsum([0, *map(len, documents)])
    return list(terms), csr_matrix((values, columns, starts), shape=(len(documents), len(terms)))


def write_postings(folder: Path, terms: Sequence[str], weights: Any) -> None:
    """`weights` is shaped as count_matrix's result."""
    by_term = weights.tocsc()
    Postings(weights.shape[0], terms, by_term.indptr, by_term.indices, by_term.data.astype(np.float32)).save(folder)


def bm25_matrix(documents: Iterable[Iterable[str]]) -> tuple[list[str], Any]:
    """BM25 weights, shaped as count_matrix's result. There must be a document."""
    # BM25+ with no delta is Okapi with an IDF that stays positive on tiny corpora.
    model = BM25Plus((list(map(sys.intern, document)) for document in documents), k1=_K1, b=_B, delta=0)
    terms, weights = count_matrix(model.doc_freqs)
    idf = np.array([model.idf[term] for term in terms])
    damping = _K1 * (1 - _B + _B * np.array(model.doc_len) / (model.avgdl or 1))
    counts = weights.data
    weights.data = idf[weights.indices] * counts * (_K1 + 1) / (counts + np.repeat(damping, np.diff(weights.indptr)))
    return terms, weights
