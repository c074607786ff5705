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

# For each model: the lowest layers that stay frozen, and each round's passes over the data and learning rate.
SCHEDULES: dict[str, tuple[int, list[tuple[float, float]]]] = {
    "support-encoder-en": (8, [(0.7, 6e-4)]),
    "support-encoder-zh": (4, [(2, 7e-4)]),
    "support-verifier-en": (0, [(2, 1e-3), (1.5, 7e-4)]),
    "support-verifier-zh": (4, [(1.4, 1e-3), (1.5, 8e-4)]),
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
    for shots in (1, 4):
        found.append(public.intent_business("intents", language, "faq", people, shots, 600 // len(people), chance))
    found.append(public.intent_business("talk", language, "chitchat", talk, 4, 3, chance))
    if with_reading and language == "zh":  # A bot with any Chinese reads its English with this model too.
        found += chance.sample([business for business in read_corpus("en") if not business.held_out], 4)
    if with_reading:
        reading = list(public.product_questions(data, False) if language == "en" else public.reading_questions(data))
        found += chance.sample(reading, 400 if language == "en" else 200)
    return found


def _groups(name: str, data: Path, work: Path, passes: float, chance: random.Random) -> list[batches.Group]:
    language: Language = "zh" if name.endswith("zh") else "en"
    stock, is_encoder = MULTILINGUAL_ENCODER if language == "zh" else ENGLISH_ENCODER, "encoder" in name
    vectors = VectorCache(work / "vectors", Encoder(exported("encoder", stock, work, print)), print)
    shape, groups = batches.ENCODER if is_encoder else batches.CROSS_ENCODER, []
    for _ in range(math.ceil(passes)):
        businesses = training_set(data, language, not is_encoder, chance)
        once = [g for b in businesses for g in batches.groups_of(b, batches.similarities(b, vectors), shape, chance)]
        groups += chance.sample(once, len(once))
    return groups[: round(len(groups) * passes / math.ceil(passes))]


def tune_model(name: str, data: Path, work: Path, first_round: int = 0) -> None:
    """Each round goes on from the delta that the last one saved, so a run can be taken up at any round."""
    frozen, rounds = SCHEDULES[name]
    for number, (passes, rate) in list(enumerate(rounds))[first_round:]:
        groups = _groups(name, data, work, passes, random.Random(number))
        start = dict(np.load(delta_file(name))) if number else {}
        torch.manual_seed(0)
        if "encoder" in name:
            encoder = load_encoder(TUNED[name])
            body: Any = encoder[0].auto_model
            logits = partial(cosine_logits, body, encoder.tokenizer)
            delta = tune(body, body.encoder.layer[frozen:], [], logits, groups, rate, start)
        else:
            model, tokenizer = load_one_way(TUNED[name])
            # A ranker's logits span twenty units, and the first steps would be spent on shrinking them.
            model.out.weight.data *= 0.35
            logits = partial(cross_logits, model, tokenizer)
            delta = tune(model, model.layers[frozen:], [model.out], logits, groups, rate, start)
        np.savez_compressed(delta_file(name), **delta)
