"""Both ends of DecisionService, by which a router is itself tried as a canary."""

from botmux.router.canary.traffic import Traffic
from botmux.router.deployment import Policy
from botmux.router.policy.decider import Decision
from botmux.router.policy.inputs import Message
from botmux.runtime.bots import Trace
from botmux.runtime.rpc.api import Api
from botmux.runtime.rpc.remote_bot import PROPOSE_SECONDS
from botmux.runtime.rpc.replicas import Replicas
from botmux.v1 import decision_pb2
from botmux.v1.bot_pb2 import ProposeRequest
from botmux.v1.decision_pb2 import DecideRequest, DecideResponse
from botmux.v1.router_pb2 import Alternative
from botmux.v1.session_pb2 import Session

_SERVICE = decision_pb2.DESCRIPTOR.services_by_name["DecisionService"]


class _Handlers:
    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic

    async def decide(self, request: DecideRequest) -> DecideResponse:
        message = Message([(reading.text, reading.score) for reading in request.readings], request.turn.keypad)
        trace = Trace("router", request.turn.explain)
        heard, decision = await self._traffic.stable.hearing.decide(message, request.turn, request.session, trace)
        return DecideResponse(
            heard=heard,
            bot=decision.bot,
            proposal=decision.proposal,
            language=decision.language,
            choices=decision.choices,
            steps=trace.steps,
        )


def decision_api(traffic: Traffic) -> Api:
    return Api(_SERVICE, _Handlers(traffic), "service")


class RemotePolicy(Policy):
    def __init__(self, replicas: Replicas) -> None:
        self._replicas = replicas

    async def decide(
        self, message: Message, turn: ProposeRequest, session: Session, trace: Trace
    ) -> tuple[str, Decision]:
        readings = [Alternative(text=text, score=score) for text, score in message.readings]
        request = DecideRequest(readings=readings, turn=turn, session=session)
        told: DecideResponse = await self._replicas.call(_SERVICE.methods[0], request, PROPOSE_SECONDS, True)
        trace.steps += told.steps
        return told.heard, Decision(told.bot, told.proposal, told.language, told.choices)
