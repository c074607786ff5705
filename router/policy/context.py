"""Decides the turns that the conversation so far settles, before any bots compete."""

from botmux.content.settings.router import FALLBACK
from botmux.messages import Lazy
from botmux.router.handoff.requests import asks_for_person, asks_to_leave_message
from botmux.router.policy.choices import SMALL_TALK, rejects_choices
from botmux.router.policy.decision import Verdict, adopted, answered
from botmux.router.policy.features import options_of
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.situation import Decision, said
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, OUTCOME_HANDOFF, Candidate

# The FAQ's entry on reaching a person needs only this confidence, once the user has asked for one.
_FAIRLY_LIKELY = 0.25
# A shorter message is probably a value for the bot that waits, and is not passed to the others if that bot is down.
_WORDS_OF_A_QUESTION = 3


async def _hand_over(proposals: Proposals) -> Decision:
    """Answers a request for a person: with the FAQ's own entry on that if there is no inbox, or else by a hand-off."""
    deployment, analysis = proposals.deployment, proposals.analysis
    models, may_ask = deployment.models, proposals.ruling.allows("faq") and not deployment.settings.router.inbox
    if models.faq_answers_for_person and may_ask and (own := await proposals.of("faq")):
        ranked = await models.verifier.verify(analysis.query, list(options_of("faq", own, 1)), {}, proposals.trace)
        verdict = Verdict(proposals, ranked)
        if verdict.confidence >= _FAIRLY_LIKELY:
            return await answered(verdict, verdict.ranked[0])
    return said(OUTCOME_HANDOFF, deployment.settings.replies.handoff, analysis.language)


async def from_context(choice: Candidate | None, proposals: Proposals) -> Decision | None:
    """The decision that the context settles, or None if the bots must compete.

    It settles a pick from "did you mean", a request for a person, an answer to an open task, a follow-up that the last
    bot takes, and a message with no words.
    """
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
