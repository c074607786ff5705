"""Chooses the sentence encoder for a bot that names none."""

from collections.abc import Mapping
from itertools import chain, islice

from botmux.building.context import Content
from botmux.building.entries import EntryContent
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, Settings

# From this many questions an entry, a bot learns more from its own paraphrases than a larger encoder would add.
_PARAPHRASED = 4
# The English one is eight times the stock one's size. Past this many texts, a build with it takes over ten minutes.
_MAX_TEXTS = 10_000


def default_encoder(settings: Settings, contents: Mapping[str, Content]) -> str:
    """botmux's own for content as a team first writes it: a FAQ with few paraphrases, or documents."""
    faq = contents.get("faq")
    if isinstance(faq, EntryContent):
        first_day = sum(1 for _ in faq.texts()) < _PARAPHRASED * len(faq.sheet.entries)
    else:
        first_day = "reader" in contents
    encoded = chain.from_iterable(content.texts() for name, content in contents.items() if name != "kg")
    if first_day and (settings.model_language == "zh" or next(islice(encoded, _MAX_TEXTS, None), None) is None):
        return f"support-encoder-{settings.model_language}"
    return MULTILINGUAL_ENCODER if settings.model_language == "zh" else ENGLISH_ENCODER
