"""Both ends of DecisionService, by which a router is itself tried as a canary."""

from dataclasses import fields

from botmux.messages import LANGUAGE
from botmux.router.canary.traffic import Traffic
from botmux.router.deployment import Decider
from botmux.router.pipeline import decide
from botmux.router.policy.situation import Decision, Message, Situation
from botmux.runtime.bots import Trace
from botmux.runtime.rpc.api import Api
from botmux.runtime.rpc.remote_bot import PROPOSE_SECONDS
from botmux.runtime.rpc.replicas import Replicas
from botmux.v1 import decision_pb2
from botmux.v1.bot_pb2 import ProposeRequest
from botmux.v1.decision_pb2 import DecideRequest, DecideResponse
from botmux.v1.router_pb2 import Alternative

_SERVICE = decision_pb2.DESCRIPTOR.services_by_name["DecisionService"]
_FIELDS = [field.name for field in fields(Decision)]


class _Handlers:
    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic

    async def decide(self, request: DecideRequest) -> DecideResponse:
        LANGUAGE.set(request.turn.explain_language or "en")
        turn, trace = request.turn, Trace("router", request.turn.explain)
        message = Message([(reading.text, reading.score) for reading in request.readings], turn.keypad)
        can_hand_off = turn.can_hand_off if turn.HasField("can_hand_off") else None
        situation = Situation(message, turn.now, turn.metadata, request.session, turn.unprompted, can_hand_off)
        decision = await decide(situation, self._traffic.stable, trace)
        return DecideResponse(**{name: getattr(decision, name) for name in _FIELDS}, steps=trace.steps)


def decision_api(traffic: Traffic) -> Api:
    return Api(_SERVICE, _Handlers(traffic), "service")


class RemoteDecider(Decider):
    def __init__(self, replicas: Replicas) -> None:
        self._replicas = replicas

    async def decide(self, situation: Situation, trace: Trace) -> Decision:
        message, session = situation.message, situation.session
        turn = ProposeRequest(
            metadata=situation.metadata,
            explain=trace.wanted,
            explain_language=trace.language,
            time_zone=session.time_zone,
            now=situation.now,
            known_slots=session.known_slots,
            keypad=message.keypad,
            unprompted=situation.unprompted,
            can_hand_off=situation.can_hand_off,
        )
        readings = [Alternative(text=text, score=score) for text, score in message.readings]
        request = DecideRequest(readings=readings, turn=turn, session=session)
        told: DecideResponse = await self._replicas.call(_SERVICE.methods[0], request, PROPOSE_SECONDS, True)
        trace.steps += told.steps
        return Decision(**{name: getattr(told, name) for name in _FIELDS})
