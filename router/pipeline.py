"""A turn, from the message to the reply.

Deciding has no side effect, so a canary can decide beside the stable deployment, and a turn that loses the race for its
session is simply taken again.
"""

from functools import partial

from botmux.router.actions.committing import Committer
from botmux.router.canary.traffic import Traffic
from botmux.router.deployment import Deployment
from botmux.router.handoff.leaving import with_left_message
from botmux.router.handoff.nobody import unless_nobody_can_come
from botmux.router.handoff.relay import relay
from botmux.router.policy.asides import with_asides
from botmux.router.policy.choices import meant_by, picked
from botmux.router.policy.context import from_context
from botmux.router.policy.decision import Verdict
from botmux.router.policy.features import options_of
from botmux.router.policy.inputs import best_reading
from botmux.router.policy.judging import judged
from botmux.router.policy.parts import read_in_parts
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.routing import route_of
from botmux.router.policy.situation import Decision, Situation
from botmux.router.policy.unanswered import with_fallbacks
from botmux.router.policy.verifier import SURE
from botmux.router.sessions.buttons import refuse_old_button
from botmux.router.sessions.loading import load_session
from botmux.router.turn import Finished, Turn
from botmux.runtime.bots import Trace
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF
from botmux.v1.bot_pb2 import ProposeResponse


async def take_turn(turn: Turn, traffic: Traffic, committer: Committer) -> Finished | None:
    """None if another router stored the session first."""
    deployment = traffic.deployment_of(turn.session_id)
    loaded = await load_session(turn, committer.stores, deployment)
    if loaded.repeat:
        return Finished(loaded.repeat)
    session, stores = loaded.situation.session, committer.stores
    refusal = await relay(turn, session, deployment.settings, stores)
    if refusal := refusal or refuse_old_button(turn, session, deployment.settings):
        return await committer.commit(turn, loaded, deployment, refusal)
    deployment, decision = await traffic.decide(turn.session_id, partial(decide, loaded.situation), turn.trace)
    if session.HasField("leaving"):
        decision = await with_left_message(turn, session, decision, deployment.settings, stores)
    return await committer.commit(turn, loaded, deployment, decision)


async def decide(situation: Situation, deployment: Deployment, trace: Trace) -> Decision:
    if situation.session.handoff_key:  # A person has the conversation, so the bot stays silent.
        heard = situation.message.text
        return Decision("", ProposeResponse(outcome=OUTCOME_HANDOFF), situation.session.language, heard=heard)
    if deployment.remote:
        return await deployment.remote.decide(situation, trace)
    return await best_reading(situation, deployment.settings, partial(_decide_text, situation, deployment, trace))


async def _decide_text(situation: Situation, deployment: Deployment, trace: Trace, text: str) -> Decision:
    choice = picked(text, situation.session.choices)
    analysis = deployment.models.analyse(meant_by(choice) if choice else text, situation.session.language, trace)
    ruling = deployment.models.rule(analysis, situation.metadata, trace)
    proposals = Proposals(deployment, situation, analysis, ruling, trace)
    decision = await from_context(choice, proposals)
    if decision is None:
        decision = await judged(await read_in_parts(await consult(proposals), consult), proposals)
    decision = await with_fallbacks(await with_asides(decision, proposals, consult), proposals)
    return unless_nobody_can_come(decision, deployment.settings, situation.can_hand_off)


async def consult(proposals: Proposals) -> Verdict:
    """Classify, propose and verify: first with the one bot that the classifier is sure of, then with all."""
    route, verifier, verdict = await route_of(proposals), proposals.deployment.models.verifier, Verdict(proposals, ())
    for names in route.rounds:
        made = await proposals.of_all(names)
        down = [name for name in names if made[name] is None]
        if route.likeliest in down:
            return Verdict(proposals, (), incomplete=True)
        options = [one for name, own in made.items() if own for one in options_of(name, own, route.shares[name])]
        boosts, opinion = proposals.ruling.boosts, await proposals.opinion()
        ranked = await verifier.verify(proposals.analysis.query, options, boosts, proposals.trace, opinion)
        verdict = Verdict(proposals, ranked, incomplete=any(map(route.is_plausible, down)))
        if verdict.confidence >= SURE:
            break
    return verdict
