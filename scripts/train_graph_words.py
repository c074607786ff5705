"""Distils the word vectors that the graph bot ships, so that it compares words without running a transformer.

    python scripts/train_graph_words.py CACHE_FOLDER

The words are the commonest of jieba's dictionary and of the English encoder's vocabulary, and those of the bot's own
lexicon. Each is encoded alone by the multilingual encoder; CACHE_FOLDER keeps those vectors between runs.
"""

import argparse
import re
from pathlib import Path

import jieba
import numpy as np
from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer

from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.language.words import words
from botmux.runtime.release.files import Floats, read_array, read_json, write_arrays, write_json

DATA = Path(__file__).resolve().parent.parent / "services" / "kg" / "data"
CHINESE_WORDS, ENGLISH_WORDS, SIZE = 22_000, 11_000, 128
NAMES_AND_IDIOMS = {"nr", "nrt", "nrfg", "ns", "nt", "i", "l", "z"}


def chinese_words() -> list[str]:
    entries = [line.decode().split() for line in jieba.Tokenizer().get_dict_file()]
    entries.sort(key=lambda entry: -int(entry[1]))
    kept = (
        word
        for word, count, tag in entries
        if len(word) <= 3 and HAN.match(word) and (tag not in NAMES_AND_IDIOMS or len(word) == 1 or int(count) > 800)
    )
    return list(dict.fromkeys(map(fold, kept)))[:CHINESE_WORDS]


def english_words() -> list[str]:
    pieces = AutoTokenizer.from_pretrained(ENGLISH_ENCODER).get_vocab()  # Numbered by frequency.
    return [piece for piece in sorted(pieces, key=pieces.__getitem__) if re.fullmatch("[a-z]{2,}", piece)][
        :ENGLISH_WORDS
    ]


def encoded(vocabulary: list[str], cache: Path) -> Floats:
    known: dict[str, Floats] = {}
    if (cache / "words.json").exists():
        known = dict(zip(read_json(cache / "words.json"), np.array(read_array(cache, "vectors")), strict=True))
    if missing := [word for word in vocabulary if word not in known]:
        model = SentenceTransformer(MULTILINGUAL_ENCODER, device="cpu")
        known |= zip(missing, model.encode(missing, batch_size=256, normalize_embeddings=True), strict=True)
        write_arrays(cache, vectors=np.array(list(known.values())))
        write_json(cache / "words.json", list(known))
    return np.array([known[word] for word in vocabulary])


def reduced(vectors: Floats) -> Floats:
    """The main components, whitened: a few directions would otherwise make all short words look alike."""
    centred = vectors - vectors.mean(0)
    variances, axes = np.linalg.eigh(np.cov(centred.T))
    small: Floats = centred @ axes[:, -SIZE:] / variances[-SIZE:] ** 0.5
    return small


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path)
    cache = parser.parse_args().cache
    chinese, english = chinese_words(), english_words()
    lexicon = (word for path in DATA.glob("attributes.txt") for word in words(fold(path.read_text("utf-8"))))
    others = sorted({word for word in lexicon if word.isalpha()} - {*chinese, *english})
    vectors = reduced(encoded([*chinese, *english, *others], cache))
    write_arrays(DATA, word_vectors=np.round(127 * vectors / np.abs(vectors).max(1, keepdims=True)).astype(np.int8))
    write_json(DATA / "words.json", [chinese, english, others])


if __name__ == "__main__":
    main()
