"""Distils the encoder into a linear model, and fits the entries' votes. Both are ridge regressions."""

from pathlib import Path

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_matrix

from botmux.building.training.linear import write_linear
from botmux.building.training.questions import Examples, gram_matrix
from botmux.building.training.word_vectors import main_directions
from botmux.runtime.release.files import Floats, Ints, write_arrays
from botmux.search.matching.deep import gist_of
from botmux.search.matching.student import likeness
from botmux.search.matching.vocabulary import GramTable
from botmux.search.matching.word_vectors import WordVectors

_PENALTY = 0.15
_VOTE_PENALTY = 0.1
# Beyond these, n-grams share rows and the questions are sampled, which bounds the memory and the time.
_MAX_ROWS = 2**16
_MAX_QUESTIONS = 16_000
_VOTERS = 1000
_VOTERS_AN_ENTRY = 3
_BLOCK = 1500
_ROUNDS = 2


def _evenly(entries: Ints, seed: int) -> Ints:
    """An order of the questions in which every entry has its first before any has its second, and so on."""
    starts = np.searchsorted(entries, entries)
    shuffled = np.lexsort((np.random.default_rng(seed).random(len(entries)), entries))
    return shuffled[np.argsort(np.arange(len(entries)) - starts, kind="stable")]


def _fit_guess(some: Examples, shorts: Floats, table: GramTable, vectors: WordVectors, folder: Path) -> None:
    """From n-grams and word vectors. Solves the dual a block of questions at a time, which is exact for one block."""
    grams, rows = gram_matrix(some.texts, table), min(len(table.hashes), _MAX_ROWS)
    grams = csr_matrix((grams.data, grams.indices % rows, grams.indptr), (len(some), rows))
    gists = np.array([gist_of(words, vectors) for words in some.words])
    usual_gist, usual_short = gists.mean(0), shorts.mean(0)
    gists, wanted = gists - usual_gist, shorts - usual_short
    by_gram = np.zeros((rows, wanted.shape[1]), np.float32)
    by_gist = np.zeros((vectors.size, wanted.shape[1]), np.float32)
    duals = np.zeros_like(wanted)
    blocks = np.array_split(np.arange(len(some)), -(-len(some) // _BLOCK))
    factors = []
    for block in blocks:
        kernel = (grams[block] @ grams[block].T).toarray() + gists[block] @ gists[block].T
        factors.append(cho_factor(kernel + _PENALTY * np.eye(len(block), dtype=np.float32)))
    for block, factor in list(zip(blocks, factors, strict=True)) * (_ROUNDS if len(blocks) > 1 else 1):
        left = wanted[block] - grams[block] @ by_gram - gists[block] @ by_gist - _PENALTY * duals[block]
        step = cho_solve(factor, left)
        duals[block] += step
        by_gram += grams[block].T @ step
        by_gist += gists[block].T @ step
    write_linear(folder, by_gram, by_gist, usual_short - usual_gist @ by_gist)


def _fit_votes(shorts: Floats, voters: Floats, entries: Ints, count: int) -> Floats:
    """Kernel ridge regression on all questions, of which only the voters need be kept (Nyström's method)."""
    among = _VOTE_PENALTY * likeness(voters @ voters.T) + 1e-4 * np.eye(len(voters))
    wanted = np.zeros((len(voters), count))
    for start in range(0, len(shorts), _BLOCK):
        near = likeness(shorts[start : start + _BLOCK] @ voters.T).astype(float)
        among += near.T @ near
        np.add.at(wanted.T, entries[start : start + _BLOCK], near)
    votes: Floats = np.ascontiguousarray(cho_solve(cho_factor(among), wanted), np.float32)
    return votes


def train_student(
    examples: Examples, entries: int, table: GramTable, vectors: WordVectors, folder: Path, seed: int
) -> None:
    """For botmux.search.matching.student. `examples` are in the order of their entries."""
    some = examples.subset(_evenly(examples.entries, seed)[:_MAX_QUESTIONS])
    directions = np.ascontiguousarray(main_directions(some.vectors))
    shorts, voting = some.vectors @ directions, slice(max(_VOTERS, _VOTERS_AN_ENTRY * entries))
    _fit_guess(some, shorts, table, vectors, folder)
    votes = _fit_votes(shorts, shorts[voting], some.entries, entries)
    write_arrays(folder, directions=directions, voters=shorts[voting], votes=votes, entries=some.entries[voting])
