"""Says which bots to ask, and in which order. It saves work, and never keeps a bot from being asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from botmux.content.editing.entries import EDITABLE
from botmux.messages import Lazy
from botmux.router.policy.classifier import NOBODY
from botmux.router.policy.proposals import Proposals
from botmux.runtime.bots import bot_name

# A bot with the first probability is asked alone before the others. If one with the second is down and no other
# answers, the user is told that the service is unavailable.
_ASKED_FIRST = 0.6
_PLAUSIBLE = 0.15


@dataclass(frozen=True, slots=True)
class Route:
    # The probability that the message is for each bot that may answer, likeliest first.
    shares: Mapping[str, float]
    # The bots to ask together. The next round is asked only if the last gave no sure answer.
    rounds: Sequence[Sequence[str]]

    @property
    def likeliest(self) -> str:
        return next(iter(self.shares), "")

    def is_plausible(self, name: str) -> bool:
        return self.shares[name] >= _PLAUSIBLE


async def route_of(proposals: Proposals) -> Route:
    models, analysis, ruling = proposals.deployment.models, proposals.analysis, proposals.ruling
    classifier, edited = models.classifier, models.overlay.bots_for(analysis.words)
    # A stored question goes straight to its own bot, unless its entry is deleted or hidden.
    owner = classifier.owner(analysis)
    if owner in (None, *EDITABLE) and models.overlay.is_withdrawn(analysis):
        proposals.trace.step("classify", Lazy("a question of a deleted entry"))
        return Route({}, ())
    if owner is not None and not edited and (owner == NOBODY or ruling.allows(owner)):
        proposals.trace.step(
            "classify", Lazy("a stored question of {owner}", owner=bot_name(owner) or "out_of_scope.txt")
        )
        if owner == NOBODY:
            return Route({}, ())
        if not (proposal := await proposals.of(owner)) or any(evidence.stored for evidence in proposal.evidence):
            return Route({owner: 1}, [[owner]])
    probabilities = await classifier.probabilities(analysis, proposals.trace)
    likelihoods = zip(classifier.classes, probabilities.tolist(), strict=True)
    odds = {name: max(share, 1e-4) for name, share in likelihoods if ruling.allows(name)}
    total = sum(odds.values())
    shares = {name: odds[name] / total for name in sorted(odds, key=lambda name: -odds[name]) if name != NOBODY}
    shares |= {name: 0 for name in models.overlay.unbuilt if name not in shares and ruling.allows(name)}
    names = list(shares)
    # The classifier knows nothing of entries that were added since the build, and a rule may prefer another bot.
    alone = len(names) > 1 and shares[names[0]] >= _ASKED_FIRST and {*edited, *ruling.boosts} <= {names[0]}
    if alone:
        return Route(shares, [names[:1], names])
    return Route(shares, [names] if names else [])
