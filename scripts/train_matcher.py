"""Trains the cold-start matcher that botmux ships: boosted trees, and the weights that a bot's own fit starts from.

    python -m scripts.train_matcher DATA WORK

DATA has packs/{clinc150,massive-zh}/bot/faq.csv, packs/snips/bot/tasks.yaml and samples/qna/chitchat-{en,zh}.qna.
WORK is a folder for caches. The script makes a few hundred small bots from that data and from data/,
asks each of them held-out questions, and learns from the evidence which candidates were right.
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from botmux.building.context import BuildContext
from botmux.building.training.calibration import fit_confidence
from botmux.building.training.examples import examples_of
from botmux.building.training.model_cache import exported
from botmux.building.training.off_topic import off_topic_messages
from botmux.building.training.questions import write_questions
from botmux.building.training.trees import export_trees, fit_trees
from botmux.building.training.validation import NO_ENTRY, HeldOutCase
from botmux.building.training.word_vectors import distilled_vectors
from botmux.building.vectors import VectorCache
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, Settings
from botmux.language.detection import Language
from botmux.language.rewriting import Rewriter
from botmux.language.words import units
from botmux.runtime.release.files import write_json
from botmux.search.matching.evidence import FEATURES, Evidence, gather
from botmux.search.matching.judge import SHIPPED, Weights, choice_inputs
from botmux.search.matching.questions import Questions
from botmux.search.matching.stages import Weighed
from botmux.search.matching.word_vectors import WordVectors
from botmux.search.models.encoder import Encoder
from scripts.verifier.public import Intents, read_faq, read_qna, read_tasks

Asked = list[tuple[Evidence, int]]
# The trees, then the dense, joint and lexical votes. A fit on the trees' own cases would trust the trees alone.
CHOICE = [5, 2, 2, 0]
RANDOM = random.Random(0)


@dataclass
class MadeBot:
    entries: list[list[str]]
    # Each message, and its entry.
    messages: list[tuple[str, int]]
    ids: list[str] = field(default_factory=list)
    names: list[tuple[str, int]] = field(default_factory=list)


def _some(intents: Intents, count: int) -> Intents:
    return {name: RANDOM.sample(texts, count) for name, texts in intents.items()}


def intent_bot(intents: Intents, language: Language) -> MadeBot:
    """Broad entries, with anything from one question each to dozens."""
    count = min(RANDOM.choice([1, 2, 4, 8, 15, 30, 50, 50, 100, 100]), len(intents) * 5 // 6)
    ids = RANDOM.sample(list(intents), count)
    shots = RANDOM.choice([[1], [1], [1], [2], [1, 1, 2, 3, 5], [5], [10], [3, 10, 25], [40]])
    entries: list[list[str]] = []
    messages: list[tuple[str, int]] = []
    # An operator often words all questions alike, which crowds them without making them narrow.
    alike, used = RANDOM.random() < 0.5, set[tuple[str, str]]()
    for entry, name in enumerate(ids):
        texts = RANDOM.sample(intents[name], len(intents[name]))
        if alike:
            texts.sort(key=lambda text: -len(used & (pairs := set(pairwise(units(text))))) / (len(pairs) + 2))
            used.update(pairwise(units(texts[0])))
            texts[1:] = RANDOM.sample(texts[1:], len(texts) - 1)
        size = min(RANDOM.choice(shots), max(1, len(texts) - 3))
        entries.append(texts[:size])
        messages += [(text, entry) for text in texts[size : size + 25]]
    messages = RANDOM.sample(messages, min(len(messages), 110))
    others = [text for name in intents if name not in ids for text in intents[name]]
    off_topic = RANDOM.sample(others, len(messages) // 6 + 2) + RANDOM.sample(off_topic_messages([language]), 6)
    return MadeBot(entries, messages + [(text, NO_ENTRY) for text in off_topic], ids if RANDOM.random() < 0.4 else [])


def detailed_bots(material: dict[str, Any], language: Language, topics: int, bots: int) -> Iterator[MadeBot]:
    """Narrow entries, which differ from each other and from what is not listed by a subject, an aspect or a detail."""

    def worded(subject: str, aspect: str, detail: str, frames: int) -> list[str]:
        texts = []
        for frame in RANDOM.sample(aspect.split("|"), frames):
            name, extra = (RANDOM.choice(part.split("/")) for part in (subject, detail))
            text = extra + frame.format(name) if language == "zh" else f"{frame.format(name)} {extra}".strip()
            texts.append(RANDOM.choice(material["before"]) + text + RANDOM.choice(material["after"]))
        return texts

    # The texts are made once and shared by the bots, since encoding them is most of the work.
    families: list[list[list[str]]] = []
    subjects: list[str] = []
    lines = [(line.split(", "), kind["aspects"]) for kind in material["kinds"] for line in kind["subjects"]]
    for family, aspects in lines:
        subjects += family
        details = ["", "", "", "", *RANDOM.sample(material["details"][1:], 2)]
        grid = list(product(family, RANDOM.sample(aspects, 6)))
        cells = [(*cell, RANDOM.choice(details)) for cell in RANDOM.sample(grid, min(len(grid), topics // len(lines)))]
        cells += [(subject, aspect, RANDOM.choice(details[4:])) for subject, aspect, detail in cells[:4] if not detail]
        families.append([worded(*cell, frames=3) for cell in cells])
    names = [(alias, number) for number, subject in enumerate(subjects) for alias in subject.split("/")]
    for _ in range(bots):
        pool = [
            texts for family in RANDOM.sample(families, RANDOM.choice([1, 2, 4, 8, len(families)])) for texts in family
        ]
        pool = [RANDOM.sample(texts, 3) for texts in RANDOM.sample(pool, len(pool))]
        listed = max(1, int(len(pool) * RANDOM.choice([0.2, 0.35, 0.5, 0.7])))
        size = RANDOM.choice([1, 1, 1, 1, 2])
        messages = [(text, entry) for entry, texts in enumerate(pool[:listed]) for text in texts[size:]][:55]
        # Where entries are this narrow, most of what can be asked is not listed.
        messages += [(text, NO_ENTRY) for texts in pool[listed:] for text in texts[:2]][: len(messages) * 7 // 4 + 1]
        yield MadeBot(
            [texts[:size] for texts in pool[:listed]], messages, names=names if RANDOM.random() < 0.25 else []
        )


def two_language_bots(count: int) -> Iterator[MadeBot]:
    """Written in one language and asked in the other, where shared words say nothing."""
    lines = (Path(__file__).parent / "data/two_languages.txt").read_text("utf-8").splitlines()[1:]
    for number in range(count):
        rows = [line.split("|") for line in RANDOM.sample(lines, len(lines))]
        written, asked = (slice(0, 2), slice(2, 4)) if number % 3 else (slice(2, 4), slice(0, 2))
        listed, size = RANDOM.choice([4, 10, 25, 45]), RANDOM.choice([1, 2])
        known = enumerate(rows[: listed * 5 // 4 + 1])
        messages = [(text, entry if entry < listed else NO_ENTRY) for entry, row in known for text in row[asked]]
        off_topic = RANDOM.sample(off_topic_messages(["en" if number % 3 else "zh"]), 6)
        entries = [RANDOM.sample(row[written], size) for row in rows[:listed]]
        yield MadeBot(entries, messages + [(text, NO_ENTRY) for text in off_topic])


def ask(bot: MadeBot, context: BuildContext, vectors: WordVectors) -> Asked:
    messages = examples_of([[text] for text, _ in bot.messages], context)
    with tempfile.TemporaryDirectory() as scratch:
        write_questions(Path(scratch), examples_of(bot.entries, context, bot.ids), len(bot.entries), bot.names)
        index = Questions(Path(scratch), vectors)
        rows = zip(messages.texts, messages.words, messages.vectors, bot.messages, strict=True)
        found = [(gather(index, index.query(text, words), vector), wanted) for text, words, vector, (_, wanted) in rows]
    return [(evidence, wanted) for evidence, wanted in found if evidence]


def gather_cases(data: Path, work: Path) -> Asked:
    material = yaml.safe_load((Path(__file__).parent / "data/near_misses.yaml").read_text("utf-8"))
    packs, qna = data / "packs", data / "samples/qna"
    english = [
        (read_faq(packs / "clinc150/bot/faq.csv"), 60),
        ({name: texts[:55] for name, texts in read_tasks(packs / "snips/bot/tasks.yaml").items()}, 8),
        (_some(read_qna(qna / "chitchat-en.qna"), 14), 16),
    ]
    chinese = [(read_faq(packs / "massive-zh/bot/faq.csv"), 40), (_some(read_qna(qna / "chitchat-zh.qna"), 14), 16)]
    sources: list[tuple[Language, str, list[tuple[Intents, int]], int]] = [
        ("en", ENGLISH_ENCODER, english, 40),
        ("zh", MULTILINGUAL_ENCODER, chinese, 60),
    ]
    asked: Asked = []
    for language, model, sets, detailed in sources:
        encoder = Encoder(exported("encoder", model, work, print))
        settings = Settings(languages=(language,), encoder=model)
        context = BuildContext(
            work, settings, encoder, VectorCache(work, encoder, print), Rewriter({}), tuple, print, work
        )
        vectors = WordVectors(distilled_vectors(encoder, print), encoder)
        bots = [intent_bot(intents, language) for intents, count in sets for _ in range(count)]
        bots += detailed_bots(material[language], language, 450, detailed)
        for bot in (*bots, *two_language_bots(36 if language == "zh" else 0)):
            asked += ask(bot, context, vectors)
        print(f"{language}: {len(asked):,} cases so far", flush=True)
    return asked


def fit(asked: Asked, out: Path) -> None:
    features = np.vstack([evidence.features for evidence, _ in asked])
    labels = np.concatenate([evidence.entries == wanted for evidence, wanted in asked])
    trees = fit_trees(
        features,
        labels,
        160,
        learning_rate=0.08,
        num_leaves=12,
        min_data_in_leaf=150,
        feature_fraction=0.5,
        max_bin=63,
        monotone_constraints=list(FEATURES.values()),
    )
    out.mkdir(exist_ok=True)
    export_trees(trees, out / "trees.onnx")
    logits = np.split(
        np.asarray(trees.predict(features, raw_score=True)), np.cumsum([len(e.entries) for e, _ in asked])
    )
    cases = [
        HeldOutCase(wanted, Weighed(e, choice_inputs(e, scores, [])), {})
        for (e, wanted), scores in zip(asked, logits, strict=False)
    ]
    start = Weights(np.array(CHOICE, np.float32), np.zeros(9, np.float32))
    write_json(out / "weights.json", fit_confidence(cases, start, [1] * len(cases)).as_json())


if __name__ == "__main__":
    fit(gather_cases(Path(sys.argv[1]), Path(sys.argv[2])), SHIPPED)
