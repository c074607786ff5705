"""Turns businesses into training batches: messages, each with its answer and with hard negatives."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from botmux.language.rewriting import Rewriter
from botmux.runtime.release.files import Floats
from botmux.search.evidence_text import evidence_text
from scripts.verifier.corpus import Business, Item

# Many FAQs have answers that say nothing of their subject. This share of groups is trained with such answers.
_BARE_SHARE = 0.17
_BARE_ANSWERS = ("", "", "Yes.", "No.", "See page {}.", "Reply {}", "Please contact us.", "请联系人工客服。", "可以。")
# Nor does every document have headings. This share is trained with each text as a page that has only a number.
_UNTITLED_SHARE = 0.12
_SAYS_ITS_SUBJECT = 70  # Bytes.
prepare = Rewriter({}).prepare


@dataclass(frozen=True)
class Group:
    """Messages about neighbouring items, so that each text is encoded once for several of them."""

    texts: list[str]
    messages: list[str]
    # For each message, the texts that it is read against, and whether the first of them answers it.
    options: list[list[int]]
    answerable: list[bool]


def _title_and_body(item: Item, chance: random.Random, bare: bool) -> tuple[str, str]:
    if item.bot in ("faq", "chitchat"):
        stub = chance.choice(_BARE_ANSWERS).format(chance.randrange(200))
        return chance.choice(item.names), stub if bare or not item.text else item.text
    if item.bot == "task":
        return item.names[0], "; ".join(chance.sample(item.names[1:], len(item.names) - 1)[:3])
    return (" > " if item.bot == "reader" else " ").join(item.names), item.text


def untitled(item: Item, number: int) -> Item:
    stands_alone = item.bot in ("faq", "reader") and len(item.text.encode()) >= _SAYS_ITS_SUBJECT
    return replace(item, bot="reader", names=[str(number)]) if stands_alone else item


def for_cross_encoder(item: Item, chance: random.Random, bare: bool) -> str:
    return evidence_text(item.bot, *_title_and_body(item, chance, bare))


def for_encoder(item: Item, chance: random.Random, bare: bool) -> str:
    """Tasks are indexed by their examples, and entries by their questions as well as with their answers."""
    if item.bot == "task" or (bare and item.bot in ("faq", "chitchat")):
        return chance.choice(item.names)
    return " ".join(_title_and_body(item, chance, False))


@dataclass(frozen=True)
class Shape:
    text_of: Callable[[Item, random.Random, bool], str]
    messages: int
    texts: int
    options: int


CROSS_ENCODER, ENCODER = Shape(for_cross_encoder, 14, 9, 4), Shape(for_encoder, 40, 14, 14)


def similarities(business: Business, vectors: Callable[[Sequence[str]], Floats]) -> Floats:
    """A row for each message and a column for each item, by meaning and by characters: roughly what bots recall."""
    texts = [prepare(f"{' '.join(item.names[:3])} {item.text}") for item in business.items]
    messages = [prepare(message.text) for message in business.messages]
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 2) if business.language == "zh" else (3, 4))
    by_text = grams.fit_transform(texts)
    found: Floats = (grams.transform(messages) @ by_text.T).toarray()
    return found if len(texts) <= CROSS_ENCODER.options else found + vectors(messages) @ vectors(texts).T


def _clusters(business: Business, alike: Floats, size: int, chance: random.Random) -> Iterator[list[int]]:
    left: dict[int, list[int]] = {}
    for row, message in enumerate(business.messages):
        left.setdefault(message.item, []).append(row)
    while left:
        rows = left.pop(chance.choice(list(left)))
        while left and len(rows) < size - 2:
            rows += left.pop(max(left, key=alike[rows].sum(0).__getitem__))
        yield rows


def groups_of(business: Business, alike: Floats, shape: Shape, chance: random.Random) -> Iterator[Group]:
    for rows in _clusters(business, alike, shape.messages, chance):
        bare = (drawn := chance.random()) < _BARE_SHARE
        items = (
            [untitled(item, n) for n, item in enumerate(business.items)]
            if drawn > 1 - _UNTITLED_SHARE
            else business.items
        )
        asked = [(message, alike[row]) for row in rows if not (message := business.messages[row]).by_answer or not bare]
        # The items that the group's messages rank highest join their own.
        votes = sum(np.exp(8 * (scores - scores.max())) for _, scores in asked) + np.zeros(len(business.items))
        own = list(dict.fromkeys(message.item for message, _ in asked if message.answerable))
        pool = list(dict.fromkeys([*own, *np.argsort(-votes).tolist()]))[: max(shape.texts, len(own) + 2)]
        options = []
        for message, scores in asked:
            # A near miss is mostly read against the item that it was written beside.
            ranks = scores[pool] + [9 * (item == message.item) * (message.answerable or 0.02) for item in pool]
            options.append(np.argsort(-ranks)[: shape.options].tolist())
        if asked:
            yield Group(
                [prepare(shape.text_of(items[item], chance, bare)) for item in pool],
                [prepare(message.text) for message, _ in asked],
                options,
                [message.answerable for message, _ in asked],
            )
