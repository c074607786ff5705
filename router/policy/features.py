"""Turns the bots' proposals into the verifier's inputs. The same code serves and makes the training data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED, Candidate
from botmux.v1.bot_pb2 import Evidence, ProposeResponse

# The feature that the cross-encoder adds.
READ = "cross_encoder"
# Each bot has its own weights, and so have these kinds of candidate.
TRAINED = "trained"  # Its matcher was fitted to its own paraphrases.
BARE = "bare"  # An entry whose answer is too short to say anything.
UNMATCHED = "unmatched"  # An entry that no matcher has seen, or an out-of-scope example.
QUOTE = "quote"  # A fact from running text, which has no heading to go by.
CONFIDENCE_ONLY = "confidence_only"  # It has no text to verify, so its bot's confidence is taken as given.
# In bytes: an answer such as "Yes." is no evidence, and a sentence is.
_BARE_UP_TO, _FULL_FROM = 15, 60
_LEAST = 1e-3
_ALL_TERMS = 0.99
# A near miss shares as many words with the content as a real question does, so shared words say little about whether
# to answer. How far a candidate is behind the one that shares most does say which is meant.
LEXICAL = ("coverage", "title_coverage", "phrases", "bm25")


@dataclass(frozen=True, slots=True)
class Option:
    """A candidate as the verifier sees it."""

    bot: str
    # None for an out-of-scope example, whose probability goes to "none of these".
    candidate: Candidate | None
    evidence: Evidence
    features: Mapping[str, float]
    # Its log-odds are a mixture of these groups' linear models.
    groups: Mapping[str, float]


def _groups(bot: str, evidence: Evidence) -> dict[str, float]:
    if not evidence.title:
        return {CONFIDENCE_ONLY: 1}
    if evidence.unmatched:
        return {UNMATCHED: 1}
    if bot == "reader" and evidence.features.get("prose"):
        return {QUOTE: 1}
    full = min(max(len(evidence.body.encode()) - _BARE_UP_TO, 0) / (_FULL_FROM - _BARE_UP_TO), 1) if bot == "faq" else 1
    return {bot: (1 - evidence.trust) * full, BARE: (1 - evidence.trust) * (1 - full), TRAINED: evidence.trust}


def gaps(own: Mapping[str, float], every: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """A gap counts in proportion to the best value, since the best of several poor matches is chance."""
    best = {name: max(one.get(name, 0) for one in every) for name in LEXICAL if name in own}
    return {f"{name}_gap": (own[name] - value) * value for name, value in best.items()}


def options_of(bot: str, proposal: ProposeResponse, route: float) -> Iterator[Option]:
    """`route` is the classifier's probability for the bot. A bot that asks back is one option, whatever is picked."""
    confidences = [candidate.confidence for candidate in proposal.candidates]
    total = sum(confidences)
    if proposal.outcome == OUTCOME_CLARIFY:
        confidences = [total][: len(confidences)]
    # A bot is not held back until the classifier finds it less likely than one in three.
    common = {"bias": 1, "ambiguity": 0, "route": math.log(max(min(3 * route, 1), _LEAST))}
    covering = [evidence for evidence in proposal.evidence if evidence.features.get("coverage", 0) > _ALL_TERMS]
    every = [evidence.features for evidence in (*proposal.evidence, *proposal.out_of_scope)]
    for place, confidence in enumerate(confidences):
        evidence = proposal.evidence[place] if place < len(proposal.evidence) else Evidence()
        if not proposal.evidence and proposal.outcome == OUTCOME_DECLINED:
            confidence = min(confidence, 0.5)
        own = {
            "odds": math.log(max(confidence, _LEAST) / max(1 - total, _LEAST)),
            # A keyword that several candidates have does not say which is meant.
            "ambiguity": math.log(len(covering)) if evidence in covering else 0,
            # The message and the question or heading have just the same terms, whatever their order.
            "same_terms": all(
                evidence.features.get(name, 0) > _ALL_TERMS for name in ("title_coverage", "title_found")
            ),
            "share": math.log((confidence + _LEAST) / (total + _LEAST)),
        }
        features = {**evidence.features, **gaps(evidence.features, every), **common, **own}
        yield Option(bot, proposal.candidates[place], evidence, features, _groups(bot, evidence))
    for evidence in proposal.out_of_scope:
        yield Option(
            bot, None, evidence, {**evidence.features, **gaps(evidence.features, every), **common}, {UNMATCHED: 1}
        )
