"""What follows a turn that no bot has answered: the open task, the fallback bot, or the offer of a person."""

from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.language.lexicon.yes_no import opening_word
from botmux.router.handoff.hours import is_after_hours
from botmux.router.handoff.requests import asks_for_person
from botmux.router.policy.choices import rejects_choices
from botmux.router.policy.decision import adopted
from botmux.router.policy.fallback import from_fallback
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.situation import Decision
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_HANDOFF, Candidate

# "Did you mean" interrupts an open task only if its first choice is this likely.
_INTERRUPTS_FROM = 0.25
_FAILURES_BEFORE_PERSON = 2


async def _wants_person(decision: Decision, proposals: Proposals) -> bool:
    """Whether to offer a person: after repeated failures, or for a message that escalates."""
    deployment, analysis, outcome = proposals.deployment, proposals.analysis, decision.proposal.outcome
    in_task = decision.bot and decision.bot == proposals.situation.session.awaiting_bot
    has_person = deployment.has_person(proposals.situation.can_hand_off)
    if not has_person or in_task or outcome == OUTCOME_HANDOFF or not analysis.words:
        return False
    failed = outcome in (OUTCOME_DECLINED, OUTCOME_CLARIFY) and not decision.bot
    if failed and proposals.situation.session.failures + 1 >= _FAILURES_BEFORE_PERSON:
        return True
    # A message that was answered without the encoder is close to a stored question, and not worth encoding for this.
    models = deployment.models
    vector = await models.encoder.vector(analysis) if failed else models.encoder.known(analysis)
    return (
        vector is not None
        and not asks_for_person(analysis.folded)
        and models.escalation.is_escalating(analysis.query, vector)
    )


async def with_fallbacks(decision: Decision, proposals: Proposals) -> Decision:
    """If nobody has an answer, the bot that waits or the fallback bot may take the message, or a person is offered."""
    deployment, session = proposals.deployment, proposals.situation.session
    waiting, unanswered = session.awaiting_bot, decision.proposal.outcome in (OUTCOME_DECLINED, OUTCOME_CLARIFY)
    replies, language = deployment.settings.replies, decision.language
    refused = bool(session.choices) and rejects_choices(proposals.analysis.folded, replies)
    # A message that opens with yes or no is more likely a reply to the open question than a new question.
    is_reply = opening_word(proposals.analysis.folded)[0]
    claimed = refused or (decision.choices and decision.choices[0].confidence >= _INTERRUPTS_FROM and not is_reply)
    # Once the bot has set the task aside and asked for a message to staff, what nobody answers is that message.
    claimed = claimed or (session.leaving.turns_left > 0 and session.unprompted)
    if unanswered and not (decision.bot or claimed) and deployment.has(waiting) and proposals.ruling.allows(waiting):
        proposal = await proposals.ask(waiting, unclaimed=True)
        if proposal is None or proposal.continues:
            return Decision(waiting, proposal, language) if proposal else adopted(waiting, None, proposals)
    decision = await from_fallback(decision, proposals, refused) or decision
    refused_person = refused and not session.choices[0].bot
    if refused_person or not await _wants_person(decision, proposals):
        return decision
    reply = decision.proposal
    is_away = proposals.situation.can_hand_off is None and is_after_hours(deployment.settings, proposals.situation.now)
    button = worded(replies.message_button if is_away else replies.person_button, language)
    reply.text += f"\n{worded(replies.message_offer if is_away else replies.person_offer, language)}"
    reply.suggestions.append(button)
    # With no other choices, and no task that waits for one, a plain "yes" takes the offer.
    if decision.choices or waiting or reply.awaiting:
        return decision
    return replace(decision, choices=[Candidate(question=button)])
