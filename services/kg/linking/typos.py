"""Finds names that were mistyped, or written with characters of the same sound."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from botmux.services.kg.linking.mentions import Mention, TokenizedMessage
from botmux.services.kg.parsing.vocabulary import vocabulary
from botmux.services.kg.store.names import MAX_NAMESAKES, NameIndex, deletions, hashed, span_hashes

MIN_TYPO_LETTERS, MAX_TYPO_LETTERS = 5, 40
MIN_SOUND_UNITS, MAX_SOUND_UNITS = 3, 12
_MAX_TYPO_WORDS, _MAX_ODD_WORDS, _TWO_TYPOS_FROM = 6, 3, 12


def _codes(pieces: list[str]) -> list[str]:
    """The parts of a name where one character tells two products apart."""
    return re.findall(r"\d+|\b[a-z]{1,2}\b", " ".join(pieces))


def misspelt(index: NameIndex, message: TokenizedMessage, sure: list[Mention]) -> Iterator[Mention]:
    """Allows one typo in an out-of-vocabulary word, or two in a long name, and none in a number or short code."""
    odd = [
        at
        for at, (unit, (start, end)) in enumerate(zip(message.units, message.places, strict=True))
        if len(unit) > 2 and unit.isalpha() and unit not in vocabulary()
        if not any(m.start <= start and end <= m.end + 2 for m in sure)
    ][:_MAX_ODD_WORDS]
    if not odd:
        return
    tries = [
        (a, b, variant)
        for a, b in message.spans
        if b - a <= _MAX_TYPO_WORDS and any(a <= at < b for at in odd)
        if MIN_TYPO_LETTERS <= len(key := "".join(message.keys[a:b])) <= MAX_TYPO_LETTERS
        for variant in deletions(key)
    ]
    found: dict[tuple[int, int], dict[int, int]] = {}
    for at, forms in index.find("near", [hashed(variant) for _, _, variant in tries]):
        a, b, _ = tries[at]
        key = "".join(message.keys[a:b])
        for form in map(index.form, forms[:MAX_NAMESAKES].tolist()):
            distance = OSA.distance(key, "".join(form.keys))
            if distance <= 1 + (len(key) >= _TWO_TYPOS_FROM) and _codes(form.keys) == _codes(message.keys[a:b]):
                found.setdefault((a, b), {})[form.node] = distance
    for span, distances in found.items():
        nearest = min(distances.values())
        yield message.mention(*span, tuple(node for node in distances if distances[node] == nearest), "typo")


def homophones(index: NameIndex, message: TokenizedMessage) -> Iterator[Mention]:
    """Up to half the characters may be others of the same sound. Any other change makes another name: 吊灯, 台灯."""
    if not index.sounds or message.text.text.isascii():
        return
    spans, hashes = span_hashes([index.sounds.get(key, key) for key in message.keys], MIN_SOUND_UNITS, MAX_SOUND_UNITS)
    for at, forms in index.find("near", hashes):
        a, b = spans[at]
        nodes = [
            form.node
            for form in map(index.form, forms[:MAX_NAMESAKES].tolist())
            if len(form.keys) == b - a and 0 < 2 * sum(map(str.__ne__, form.keys, message.keys[a:b])) <= b - a
        ]
        if nodes:
            yield message.mention(a, b, tuple(dict.fromkeys(nodes)), "typo")
