"""What the conversation settles before any bot competes, and what it adds when none has an answer."""

from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.content.settings.router import FALLBACK
from botmux.language.lexicon.yes_no import opening_word
from botmux.messages import Lazy
from botmux.router.handoff.hours import is_after_hours
from botmux.router.handoff.requests import asks_for_person, asks_to_leave_message
from botmux.router.policy.choices import SMALL_TALK, rejects_choices
from botmux.router.policy.decision import Verdict, adopted, answered
from botmux.router.policy.fallback import from_fallback
from botmux.router.policy.features import options_of
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.situation import Decision, said
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_HANDOFF, Candidate

# Enough for the FAQ's entry on reaching a person once that is asked for, and for choices to interrupt a task.
_FAIRLY_LIKELY = 0.25
# A shorter message is probably a value for the bot that waits, and is not passed to the others if that bot is down.
_WORDS_OF_A_QUESTION = 3
_FAILURES_BEFORE_PERSON = 2


async def _hand_over(proposals: Proposals) -> Decision:
    deployment, analysis = proposals.deployment, proposals.analysis
    models, may_ask = deployment.models, proposals.ruling.allows("faq") and not deployment.settings.router.inbox
    if models.faq_answers_for_person and may_ask and (own := await proposals.of("faq")):
        ranked = await models.verifier.verify(analysis.query, list(options_of("faq", own, 1)), {}, proposals.trace)
        verdict = Verdict(proposals, ranked)
        if verdict.confidence >= _FAIRLY_LIKELY:
            return await answered(verdict, verdict.ranked[0])
    return said(OUTCOME_HANDOFF, deployment.settings.replies.handoff, analysis.language)


async def from_context(choice: Candidate | None, proposals: Proposals) -> Decision | None:
    """A pick, a request for a person, an answer to an open task, a follow-up that the last bot takes, or no words."""
    deployment, session, analysis = proposals.deployment, proposals.situation.session, proposals.analysis
    replies, ruling = deployment.settings.replies, proposals.ruling
    if choice and deployment.has(choice.bot) and choice.bot not in ruling.forbidden:
        return adopted(choice.bot, await proposals.ask(choice.bot, chosen=choice.id), proposals)
    leaves_message = deployment.settings.router.inbox and asks_to_leave_message(analysis.folded)
    if (choice and not choice.bot) or leaves_message or asks_for_person(analysis.folded):
        return await _hand_over(proposals)
    if session.choices and rejects_choices(analysis.folded, replies):
        return said(OUTCOME_DECLINED, replies.none_fits, analysis.language)
    # The fallback bot is asked first only while it waits on a question of its own.
    last_bot = "" if session.last_bot == FALLBACK and deployment.settings.router.fallback else session.last_bot
    for name in dict.fromkeys((session.awaiting_bot, last_bot)):
        if name in session.states and name != SMALL_TALK and deployment.has(name) and ruling.allows(name):
            proposal = await proposals.of(name)
            is_value = name == session.awaiting_bot and len(analysis.words) < _WORDS_OF_A_QUESTION
            if proposal.continues if proposal else is_value:
                return adopted(name, proposal, proposals)
    if deployment.models.overlay.is_declined(analysis):
        proposals.trace.step("classify", Lazy("staff have said that it should not be answered"))
        return said(OUTCOME_DECLINED, replies.declined, analysis.language)
    return None if analysis.words else said(OUTCOME_DECLINED, replies.empty, analysis.language)


async def _wants_person(decision: Decision, proposals: Proposals) -> bool:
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
    # A message that opens with yes or no is a reply to the open question sooner than a doubtful new one.
    is_reply = opening_word(proposals.analysis.folded)[0]
    claimed = refused or (decision.choices and decision.choices[0].confidence >= _FAIRLY_LIKELY and not is_reply)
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
