"""Tunes the shipped encoders and cross-encoders on the businesses that are not held out."""

import math
import random
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from botmux.building.training.model_cache import TUNED, delta_file, exported
from botmux.building.training.off_topic import idle_messages, off_topic_messages
from botmux.building.training.transformers import load_encoder, load_one_way
from botmux.building.vectors import VectorCache
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from botmux.language.detection import Language
from botmux.search.models.encoder import Encoder
from scripts.verifier import batches, public
from scripts.verifier.corpus import Business, Message, read_corpus
from scripts.verifier.lora import cosine_logits, cross_logits, tune

# For each model: the passes over the data, the lowest layers that stay frozen, and the learning rate.
SCHEDULES = {
    "support-encoder-en": (0.7, 8, 6e-4),
    "support-encoder-zh": (2, 4, 7e-4),
    "support-verifier-en": (2, 0, 1e-3),
    "support-verifier-zh": (1.4, 4, 1e-3),
}


def with_strays(business: Business, chance: random.Random) -> Business:
    """Adds messages about nothing and about something else, which nobody writes beside an entry."""
    lines = idle_messages([business.language])
    has_small_talk = any(item.bot == "chitchat" for item in business.items)
    strays = chance.sample(off_topic_messages([business.language]), 2) + chance.sample(
        lines, 0 if has_small_talk else 7
    )
    added = (Message(text, chance.randrange(len(business.items)), answerable=False) for text in strays)
    return replace(business, messages=[*business.messages, *added])


def training_set(data: Path, language: Language, with_reading: bool, chance: random.Random) -> list[Business]:
    found = [with_strays(business, chance) for business in read_corpus(language) if not business.held_out]
    people, talk = (public.intents(data, language, False, small_talk) for small_talk in (False, True))
    found.append(public.intent_business("intents", language, "faq", people, 4, 600 // len(people), chance))
    found.append(public.intent_business("talk", language, "chitchat", talk, 4, 3, chance))
    if with_reading and language == "zh":  # A bot with any Chinese reads its English with this model too.
        found += chance.sample([business for business in read_corpus("en") if not business.held_out], 4)
    if with_reading:
        reading = list(public.product_questions(data, False) if language == "en" else public.reading_questions(data))
        found += chance.sample(reading, 250 if language == "en" else 70)
    return found


def tune_model(name: str, data: Path, work: Path) -> None:
    language: Language = "zh" if name.endswith("zh") else "en"
    is_encoder, (passes, frozen, rate), chance = "encoder" in name, SCHEDULES[name], random.Random(0)
    stock = MULTILINGUAL_ENCODER if language == "zh" else ENGLISH_ENCODER
    vectors = VectorCache(work / "vectors", Encoder(exported("encoder", stock, work, print)), print)
    shape, groups = batches.ENCODER if is_encoder else batches.CROSS_ENCODER, []
    for _ in range(math.ceil(passes)):
        businesses = training_set(data, language, not is_encoder, chance)
        once = [g for b in businesses for g in batches.groups_of(b, batches.similarities(b, vectors), shape, chance)]
        groups += chance.sample(once, len(once))
    groups = groups[: round(len(groups) * passes / math.ceil(passes))]
    torch.manual_seed(0)
    if is_encoder:
        encoder = load_encoder(TUNED[name])
        body: Any = encoder[0].auto_model
        delta = tune(
            body, body.encoder.layer[frozen:], [], partial(cosine_logits, body, encoder.tokenizer), groups, rate
        )
    else:
        model, tokenizer = load_one_way(TUNED[name])
        # A ranker's logits span twenty units, and the first steps would be spent on shrinking them.
        model.out.weight.data *= 0.35
        delta = tune(model, model.layers[frozen:], [model.out], partial(cross_logits, model, tokenizer), groups, rate)
    np.savez_compressed(delta_file(name), **delta)
