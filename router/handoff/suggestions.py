"""The assistant's best answers to a user's question, for an agent to choose from."""

from botmux.language.folding import fold
from botmux.router.deployment import Deployment
from botmux.router.handoff.change import details_of
from botmux.router.handoff.requests import asks_for_person
from botmux.router.handoff.tables import Record
from botmux.router.pipeline import consult
from botmux.router.policy.choices import SMALL_TALK
from botmux.router.policy.decision import answered
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.situation import Message, Situation
from botmux.router.stores import Stores
from botmux.runtime.bots import Trace
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, Candidate
from botmux.v1.router_pb2 import MESSAGE_KIND_USER

_SUGGESTIONS = 3
# The last message is often "hello?" or "yes", with the question a little before it.
_MESSAGES_READ = 3
# An agent reads a suggestion before sending it, so it may be far less sure than an answer.
_WORTH_READING = 0.05
# A task would ask for its slots, and an agent needs no help with small talk.
_NO_ANSWERS = ("task", SMALL_TALK)


async def _answers(deployment: Deployment, situation: Situation, language: str) -> list[Candidate]:
    trace, models = Trace("router", False), deployment.models
    analysis = models.analyse(situation.message.text, language, trace)
    if not analysis.words:
        return []
    ruling = models.rule(analysis, situation.metadata, trace)
    verdict, found = await consult(Proposals(deployment, situation, analysis, ruling, trace)), []
    for one in verdict.ranked[:_SUGGESTIONS]:
        if one.probability >= _WORTH_READING and one.option.bot not in _NO_ANSWERS:
            reply, candidate = (await answered(verdict, one)).proposal, one.candidate()
            if reply.outcome == OUTCOME_ANSWERED and not reply.HasField("action"):
                candidate.text = reply.text
                found.append(candidate)
    return found


async def suggested_replies(stores: Stores, deployment: Deployment, record: Record, text: str) -> list[Candidate]:
    """For the text, or else for the user's last messages, the latest first. Bots only propose, so nothing changes."""
    details = await details_of(stores.database, record.key)
    said = [line.text for line in details.handoff.transcript if line.speaker == "user"]
    later = (one.message for one in await stores.handoffs.messages(record.key))
    said += [message.text for message in later if message.kind == MESSAGE_KIND_USER]
    questions = [text] if text else [one for one in said[-_MESSAGES_READ:] if not asks_for_person(fold(one))]
    by_text: dict[str, Candidate] = {}
    for question in reversed(questions):
        situation = Situation(Message.typed(question), stores.clock(), details.metadata)
        for candidate in await _answers(deployment, situation, record.language):
            by_text.setdefault(candidate.text, candidate)
    likely = 1 - deployment.settings.max_risk
    return sorted(by_text.values(), key=lambda candidate: candidate.confidence < likely)[:_SUGGESTIONS]
