"""Turns the questions that still fail into a list of gaps."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from botmux.admin.learning.failures import Failure, askers, kind_of
from botmux.admin.learning.faq import summary
from botmux.admin.learning.topics import by_encoder, by_lsi, by_unigrams, keywords
from botmux.content.editing.limits import limits_of
from botmux.content.editing.merged_entries import MergedEntries
from botmux.language.detection import detect_language
from botmux.runtime.release.files import Floats
from botmux.runtime.slices import in_slices
from botmux.v1.learning_pb2 import TOPIC_METHOD_LSI, TOPIC_METHOD_UNIGRAMS, AskedQuestion, Gap


def _topics(failures: Sequence[Failure], method: int, references: Floats) -> list[list[Failure]]:
    if not failures:
        return []
    if method in (TOPIC_METHOD_LSI, TOPIC_METHOD_UNIGRAMS):
        labels = (by_lsi if method == TOPIC_METHOD_LSI else by_unigrams)([f.replay.terms for f in failures])
    else:
        labels = by_encoder(np.array([failure.replay.vector for failure in failures]), references)
    topics: defaultdict[int, list[Failure]] = defaultdict(list)
    for label, failure in zip(labels.tolist(), failures, strict=True):
        topics[label].append(failure)
    return list(topics.values())


async def group(
    failures: Sequence[Failure], method: int, references: Floats, languages: Sequence[str]
) -> list[list[Failure]]:
    """The most asked topic first. An English bot's encoder reads no Chinese, so those questions go by their words."""
    readable, others = list[Failure](), list[Failure]()
    async for failure in in_slices(failures):
        reads = "zh" in languages or detect_language(failure.exchanges[0].question.bare) != "zh"
        (readable if reads else others).append(failure)
    topics = await asyncio.to_thread(_topics, readable, method, references)
    topics += await asyncio.to_thread(_topics, others, max(method, TOPIC_METHOD_LSI), references)
    sizes = [len(askers(chain.from_iterable(f.exchanges for f in topic))) async for topic in in_slices(topics)]
    return [topic for _, topic in sorted(zip(sizes, topics, strict=True), key=lambda pair: -pair[0])]


def _most_asked_and_typical(topic: Sequence[Failure]) -> list[Failure]:
    vectors = np.array([failure.replay.vector for failure in topic])
    order = np.lexsort((-vectors @ vectors.sum(axis=0), [-len(askers(failure.exchanges)) for failure in topic]))
    return [topic[index] for index in order]


def _asked(failure: Failure, faq: MergedEntries) -> AskedQuestion:
    question, answer = failure.exchanges[0].question, failure.replay.answer
    asked, owners = question.shown(len(askers(failure.exchanges))), faq.with_question(question.text)
    answering = faq.entries.get(answer.id) if answer and answer.bot == "faq" else None
    # An entry with limits leaves room for another with the same question.
    owner = answering if answering in owners else next((one for one in owners if not any(limits_of(one))), None)
    if entry := owner or answering:
        asked.entry.CopyFrom(summary(entry, question))
        asked.stored = owner is not None
    return asked


def _gap(topic: Sequence[Failure], faq: MergedEntries, samples: int) -> Gap:
    exchanges = [exchange for failure in topic for exchange in failure.exchanges]
    kinds = Counter(kind for kind, _ in {(kind_of(exchange), exchange.asker) for exchange in exchanges})
    gap = Gap(
        id=topic[0].exchanges[0].question.id,
        sessions=len(askers(exchanges)),
        declined=kinds["declined"],
        unresolved=kinds["unresolved"],
        disliked=kinds["disliked"],
        last_asked=max(failure.exchanges[0].at for failure in topic),
        questions=[_asked(failure, faq) for failure in topic[:samples]],
        question_ids=[failure.exchanges[0].question.id for failure in topic],
    )
    nearness: defaultdict[str, float] = defaultdict(float)
    for failure in topic:
        for entry_id, confidence in failure.replay.candidates.items():
            nearness[entry_id] += confidence / len(topic)
    if nearest := max((one for one in nearness if one in faq.entries), key=nearness.__getitem__, default=None):
        gap.nearest.CopyFrom(summary(faq.entries[nearest], topic[0].exchanges[0].question))
        gap.nearest_confidence = nearness[nearest]
    return gap


async def gaps_of(topics: Sequence[Sequence[Failure]], faq: MergedEntries, limit: int, samples: int) -> list[Gap]:
    everywhere, questions = Counter[str](), sum(map(len, topics))
    async for failure in in_slices(chain.from_iterable(topics)):
        everywhere.update(failure.replay.terms.keys())
    gaps = []
    async for topic in in_slices(topics[:limit]):
        ordered = _most_asked_and_typical(topic)
        gaps.append(_gap(ordered, faq, samples))
        gaps[-1].keywords[:] = keywords([failure.replay.terms for failure in ordered], everywhere, questions)
    return gaps
