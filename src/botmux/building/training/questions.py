"""Writes the index that botmux.search.matching.questions reads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from botmux.building.training.postings import bm25_matrix, write_postings
from botmux.language.detection import HAN
from botmux.language.ngrams import hashed_ngrams
from botmux.language.stemming import stems
from botmux.language.terms import search_terms
from botmux.language.words import units
from botmux.runtime.release.files import Floats, Ints, write_arrays, write_json
from botmux.search.matching.questions import SKETCH_SCALE
from botmux.search.matching.vocabulary import SKETCH_SIZE, GramTable
from botmux.search.retrieval.dense import DenseIndex, dense_index

_CROWDING_SAMPLE = 200


@dataclass(frozen=True)
class Examples:
    """Prepared texts with their words, their vectors and their entries."""

    texts: list[str]
    words: list[list[str]]
    vectors: Floats
    entries: Ints
    # Which of the texts nobody wrote: made from an entry's id, cut from a question, or written by a model.
    made: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.texts)

    def subset(self, indexes: Ints) -> "Examples":
        chosen = indexes.tolist()
        return Examples(
            [self.texts[i] for i in chosen],
            [self.words[i] for i in chosen],
            self.vectors[indexes],
            self.entries[indexes],
            self.made[indexes],
        )


def gram_table(texts: Sequence[str]) -> GramTable:
    found = np.fromiter(chain.from_iterable(hashed_ngrams(units(text)) for text in texts), np.uint32)
    hashes, counts = np.unique(found[found > 0], return_counts=True)
    hashes, counts = np.insert(hashes, 0, 0), np.insert(counts, 0, 0)
    return GramTable(hashes, (np.log((len(texts) + 1) / (counts + 1)) + 1).astype(np.float32))


def gram_matrix(texts: Sequence[str], table: GramTable) -> Any:
    """A sparse row of TF-IDF weights for each text."""
    grams = [table.of(text) for text in texts]
    starts = np.cumsum([0, *(len(g.rows) for g in grams)])
    weights, rows = np.concatenate([g.known_weights for g in grams]), np.concatenate([g.rows for g in grams])
    matrix = csr_matrix((weights, rows.astype(np.int32), starts.astype(np.int32)), (len(texts), len(table.hashes)))
    matrix.sum_duplicates()
    return matrix


def write_gram_table(folder: Path, table: GramTable) -> None:
    write_arrays(folder, gram_hashes=table.hashes, gram_idf=table.idf)


@cache
def _other_than_nouns(chinese: bool) -> Ints:
    words = []
    if chinese:
        lines = (files("jieba") / "dict.txt").read_bytes().splitlines()
        words = [word for word, _, tag in map(bytes.split, lines) if b"n" not in tag]
    return np.unique(np.array([0, *map(crc32, words)], np.uint32))


def _crowding(sketches: NDArray[np.int8], examples: Examples) -> float:
    """The mean cosine between an entry's first question and the nearest other entry's."""
    firsts = sketches[np.unique(examples.entries, return_index=True)[1]] / np.float32(SKETCH_SCALE)
    sample = np.arange(0, len(firsts), max(1, len(firsts) // _CROWDING_SAMPLE))
    cosines = firsts[sample] @ firsts.T
    cosines[np.arange(len(sample)), sample] = 0
    return round(float(cosines.max(1).mean()), 3)


def write_questions(folder: Path, examples: Examples, entries: int, names: Iterable[tuple[str, int]] = ()) -> None:
    """`examples` are in the order of their entries. `names` are the graph's, folded, each with its entity's number."""
    table = gram_table(examples.texts)
    sketches = np.empty((len(examples), SKETCH_SIZE), np.int8)
    for row, text in enumerate(examples.texts):
        sketches[row] = np.clip(np.rint(SKETCH_SCALE * table.of(text).sketch()), -127, 127)
    chinese = any(map(HAN.search, examples.texts))
    write_arrays(
        folder,
        entries=examples.entries.astype(np.int32),
        titles=examples.made,
        sketches=sketches,
        not_nouns=_other_than_nouns(chinese),
    )
    write_gram_table(folder, table)
    pairs = dict.fromkeys(
        (stem, entry)
        for words, entry in zip(examples.words, examples.entries.tolist(), strict=True)
        for stem in stems(words)
    )
    counts = Counter(stem for stem, _ in pairs)
    write_json(
        folder / "vocabulary.json",
        {"entries": len(set(examples.entries.tolist())), "entry_counts": counts, "names": list(names)},
    )
    write_json(
        folder / "questions.json",
        {
            "entries": entries,
            "crowding": _crowding(sketches, examples),
            "texts": examples.texts,
            "words": [" ".join(w) for w in examples.words],
        },
    )
    write_postings(folder / "bm25", *bm25_matrix(search_terms(words) or [""] for words in examples.words))
    DenseIndex(dense_index(examples.vectors)).save(folder / "dense.faiss")
