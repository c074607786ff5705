"""Gives passages their keys."""

from collections.abc import Callable, Iterable
from functools import cache

from botmux.language.detection import detect_language
from botmux.services.reader.retrieval.passages import KeyedPassage, Passage
from botmux.services.reader.retrieval.terms import key_of


def with_keys(passages: Iterable[Passage], prepare: Callable[[str], str]) -> list[KeyedPassage]:
    """`prepare` normalises a text as a message is normalised."""

    def key(text: str) -> str:
        return "|".join(key_of(prepare(line)) for line in text.splitlines())

    heading_key = cache(key)
    return [
        KeyedPassage(
            passage,
            detect_language(" ".join((*passage.quotes, passage.section))) or detect_language(passage.title) or "en",
            heading_key(passage.title),
            heading_key(passage.section),
            tuple(map(key, passage.quotes)),
        )
        for passage in passages
    ]
