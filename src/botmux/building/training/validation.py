"""Holds out parts of a bot's own content, and asks them of the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from botmux.building.training.questions import Examples
from botmux.runtime.release.files import Ints
from botmux.search.matching.early_exit import STEPS, FastScores
from botmux.search.matching.judge import LOGIT_SCALE
from botmux.search.matching.reranker import Reranker
from botmux.search.matching.stages import Stages, Weighed

NO_ENTRY = -1
FOLDS = 5
_MAX_ASKED = 2000
_MAX_ORPHANS = 500
# Whole entries are hidden too, so that their questions stand in for near misses, which no one labels.
_HIDDEN_ENTRIES = 0.08


@dataclass(frozen=True)
class Fold:
    kept: Ints
    # Questions whose entry is kept, questions whose entry is not, and the operator's own messages to decline.
    asked: Ints
    orphans: Ints
    declined: Ints


@dataclass(frozen=True, slots=True)
class HeldOutCase:
    """What the stages made of one held-out message."""

    wanted: int
    weighed: Weighed
    # By the name of the step.
    fast_scores: dict[str, FastScores]
    # Whether it is about something else altogether, and not a near miss.
    off_topic: bool = False


def paraphrased(examples: Examples, rejects: int) -> Ints:
    """The questions that can be held out, because their entry has another."""
    sizes = np.bincount(examples.entries[~examples.made], minlength=rejects + 1)
    return np.flatnonzero((sizes[examples.entries] > 1) & ~examples.made & (examples.entries != rejects))


def folds(examples: Examples, rejects: int, count: int, seed: int) -> Iterator[Fold]:
    """`rejects` is the entry that holds the operator's messages to decline."""
    random = np.random.default_rng(seed)
    shuffled = random.permutation(paraphrased(examples, rejects))
    # Dealt round entry by entry, so that no fold takes all of an entry's questions.
    dealt = shuffled[np.argsort(examples.entries[shuffled], kind="stable")]
    entries = random.permutation(rejects)
    hidden_count = max(1, round(_HIDDEN_ENTRIES * rejects)) if rejects > 2 else 0
    declined = np.flatnonzero(examples.entries == rejects)
    for fold in range(count):
        hidden = np.isin(examples.entries, np.roll(entries, -fold * hidden_count)[:hidden_count])
        answerable = [i for i in dealt[fold::FOLDS].tolist() if not hidden[i]]
        asked = random.permutation(answerable)[:_MAX_ASKED].astype(np.int64)
        labelled = declined[fold :: max(2, count)]
        orphans = random.permutation(np.flatnonzero(hidden & ~examples.made))[: _MAX_ORPHANS // count]
        hidden[asked] = hidden[labelled] = True
        yield Fold(np.flatnonzero(~hidden), asked, orphans, labelled[:_MAX_ORPHANS])


def try_out(
    stages: Stages, reranker: Reranker | None, messages: Examples, answerable: bool, off_topic: bool = False
) -> Iterator[HeldOutCase]:
    for text, words, vector, entry in zip(
        messages.texts, messages.words, messages.vectors, messages.entries.tolist(), strict=True
    ):
        query = stages.index.query(text, words)
        if weighed := stages.weigh(query, vector):
            if reranker:
                logits = [
                    LOGIT_SCALE * reranker.score(text, question) for question in stages.questions(weighed.evidence)
                ]
                weighed = Weighed(weighed.evidence, np.column_stack([weighed.inputs, logits]))
            steps = zip(STEPS, (None, vector), strict=True) if stages.has_student else ()
            fast_scores = {step: fast for step, known in steps if (fast := stages.fast_scores(query, known))}
            yield HeldOutCase(entry if answerable else NO_ENTRY, weighed, fast_scores, off_topic)
