"""Asks the operator's fallback bot, where the turn would otherwise be declined."""

from botmux.content.settings.router import FALLBACK
from botmux.router.policy.decision import adopted
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.situation import Decision
from botmux.v1.answer_pb2 import OUTCOME_DECLINED

_QUOTED = ("faq", "reader", "kg")
# A message this close to a line of out_of_scope.txt is one that the operator wants declined.
_OUT_OF_SCOPE_FROM = 0.8


async def from_fallback(decision: Decision, proposals: Proposals, refused: bool) -> Decision | None:
    """`refused` says that the message turns down the last turn's choices. The bot then gets that turn's question."""
    deployment, session, candidates = proposals.deployment, proposals.situation.session, decision.proposal.candidates
    if not deployment.settings.router.fallback or not deployment.has(FALLBACK) or session.HasField("leaving"):
        return None
    if refused and session.choices[0].bot not in ("", FALLBACK) and not session.awaiting_bot:
        asked = next((line.text for line in reversed(session.transcript) if line.speaker == "user"), "")
        proposals, candidates = proposals.about(asked), session.choices
    elif refused:
        return None
    ruling = deployment.models.rules.apply(proposals.analysis.folded, proposals.situation.metadata)
    if decision.bot or decision.proposal.outcome != OUTCOME_DECLINED or not ruling.allows(FALLBACK):
        return None
    if not proposals.analysis.words or await _is_out_of_scope(proposals):
        return None
    proposal = await proposals.ask(FALLBACK, passages=[one for one in candidates if one.bot in _QUOTED and one.text])
    if proposal is None or proposal.outcome == OUTCOME_DECLINED:
        return None
    taken = adopted(FALLBACK, proposal, proposals)
    return taken if taken.bot else None


async def _is_out_of_scope(proposals: Proposals) -> bool:
    if (models := proposals.deployment.models).overlay.is_declined(proposals.analysis):
        return True
    cosines = models.out_of_scope @ await models.encoder.vector(proposals.analysis)
    return bool(cosines.max(initial=0) >= _OUT_OF_SCOPE_FROM)
