"""What the Chinese span model sees of a question and a sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botmux.language.detection import HAN, HAN_RANGE
from botmux.language.folding import Folded
from botmux.language.parts_of_speech import PartsOfSpeech
from botmux.language.words import chinese_segmenter
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.terms import FUNCTION_KEYS

_RUN = re.compile(rf"[{HAN_RANGE}]+|\d+(?:[.,]\d+)*|[^\W\d{HAN_RANGE}]+|\S")
_CLAUSE_ENDS = frozenset(",;:。!?")
_NEAR = 4


def _tokens(folded: str) -> list[tuple[str, int]]:
    """Words and punctuation, each with its place."""
    tokens = []
    for run in _RUN.finditer(folded):
        at = run.start()
        for word in chinese_segmenter().lcut(run[0], HMM=False) if HAN.match(run[0]) else [run[0]]:
            tokens.append((word, at))
            at += len(word)
    return tokens


def _symbols(words: Sequence[str], tags: PartsOfSpeech) -> list[tuple[str, ...]]:
    """A word, its tag, and its first and last characters. A number or a spelled word is known by its shape."""
    shapes = [f"#{min(len(w), 5)}" if w[0].isdigit() else "a" if w.isascii() and w.isalpha() else w for w in words]
    return [
        (shape, f"/{tag or shape[0] * shape.isascii()}", f"<{shape[0]}", f">{shape[-1]}")
        for shape, tag in zip(shapes, tags.of(words), strict=True)
    ]


def _shared_run(text: str, at: int, side: str, step: int) -> int:
    """How many characters of the text, outward from `at`, match the question outward from its question word."""
    count = 0
    while count < min(len(side), 6) and 0 <= at + step * count < len(text) and text[at + step * count] == side[count]:
        count += 1
    return count


@dataclass(frozen=True, slots=True)
class Sample:
    # For each token: where it stands in the sentence as written, its symbols, and how it matches the question.
    places: list[tuple[int, int]]
    symbols: list[tuple[str, ...]]
    matches: NDArray[Any]


def question_symbols(question: ReaderQuery, tags: PartsOfSpeech) -> list[str]:
    """The kind of question, its question word, the two words on either side, and its focus."""
    before = ["^", "^", *(word for word, _ in _tokens(question.before))][-2:]
    after = [*(word for word, _ in _tokens(question.after.rstrip("? "))), "$", "$"][:2]
    near = _symbols([*before, *after, question.focus.strip() or "$"], tags)
    return [f"?{question.asks.name}", f"?{question.question_word}", *(one[i] for one in near for i in (0, 1, 3))]


def sample_of(question: ReaderQuery, sentence: str, title: str, tags: PartsOfSpeech) -> Sample:
    """`title` is the key of the document's title."""
    folded = Folded.of(sentence)
    text, tokens = folded.text, _tokens(folded.text)
    before, after = question.before, question.after.rstrip("? ")
    asked = f"{before}|{after}"
    typed = Folded.of(question.text).text
    backwards, near_before, near_after = before[::-1], before[-_NEAR:], after[:_NEAR]
    asked_chars, rows = set(asked + question.focus), []
    for word, at in tokens:
        end, size = at + len(word), len(word)
        is_word = word[0].isalnum()
        is_content = is_word and word not in FUNCTION_KEYS
        chars = [word] if word.isascii() else word
        is_asked = word in asked or (word in typed and word not in question.question_word)
        # Most words share no character with the question.
        shares = [0.0] * 4
        if not asked_chars.isdisjoint(word):
            parts = (asked, near_before, near_after, question.focus)
            shares = [sum(map(part.__contains__, chars)) / len(chars) for part in parts]
        rows.append(
            (
                is_asked and is_content,
                is_content * shares[0],
                is_asked and is_word and not is_content,
                is_asked and is_content and size > 1,
                at > 0 and text[at - 1 : at + 1] in asked,
                end < len(text) and text[end - 1 : end + 1] in asked,
                is_content and word in before,
                is_content and word in after,
                is_word * shares[1],
                is_word * shares[2],
                _shared_run(text, at - 1, backwards, -1) ** 0.5 if text[at - 1] == backwards[:1] else 0,
                _shared_run(text, end, after, 1) ** 0.5 if text[end : end + 1] == after[:1] else 0,
                word == question.focus,
                word[-1] == question.focus[-1:],
                is_content * shares[3],
                is_content and word in title,
                min(size, 4) / 4,
            )
        )
    matches = np.array(rows, np.float32)
    # How much of the question each clause holds, which a small network is slow to count for itself.
    clauses = np.cumsum([0, *(word in _CLAUSE_ENDS for word, _ in tokens[:-1])])
    held = np.bincount(clauses, matches[:, 1] * matches[:, 16] * 4 * (1 - 0.7 * matches[:, 15])) / len(asked)
    around = np.concatenate([[0], held, [0]])
    by_clause = np.column_stack([held, held == held.max(), around[:-2], around[2:], np.full(len(held), held.sum())])
    return Sample(
        [folded.span(at, at + len(word)) for word, at in tokens],
        _symbols([word for word, _ in tokens], tags),
        np.column_stack([matches, by_clause[clauses]]).astype(np.float32),
    )
