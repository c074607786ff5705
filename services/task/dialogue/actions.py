"""Makes the call that a task proposed, and goes on from its outcome."""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from botmux.content.settings.bot import Settings
from botmux.errors import InvalidRequestError
from botmux.language.values.found import Calendar
from botmux.messages import tr
from botmux.runtime.rpc.webhook_responses import Delivery
from botmux.runtime.rpc.webhooks import call_webhook
from botmux.services.task.dialogue.flow import Flow
from botmux.services.task.dialogue.state import State
from botmux.services.task.flows.calls import StatusRejection
from botmux.services.task.flows.conditions import holds
from botmux.services.task.flows.requests import request_of
from botmux.services.task.flows.responses import (
    UnreadableError,
    as_text,
    is_too_large,
    pruned,
    sign_of_failure,
)
from botmux.services.task.flows.steps import Call
from botmux.services.task.task import Task
from botmux.v1.bot_pb2 import (
    ACTION_STATUS_DONE,
    ACTION_STATUS_FAILED,
    ACTION_STATUS_REJECTED,
    ACTION_STATUS_UNKNOWN,
    CommitRequest,
    CommitResponse,
)


def _rejection(flow: Flow, call: Call, delivery: Delivery, was_unsettled: bool) -> tuple[str, str] | None:
    """The slot and the message, if the backend has turned the request down."""
    said = delivery.body.get("reject") if isinstance(delivery.body, dict) else None
    language, meaning = flow.frame.language, call.on_status.get(delivery.code)
    if isinstance(said, dict):
        return str(said.get("slot", "")), as_text(said.get("message", said), language)
    if said:
        return "", "" if said is True else as_text(said, language)
    # After an attempt with no outcome, "that time is taken" may mean that the attempt took it.
    if isinstance(meaning, StatusRejection) and not was_unsettled:
        return meaning.slot, flow.render(meaning.message) if meaning.message else ""
    return None


def _doubt(flow: Flow, call: Call, body: object) -> str:
    """Why a response with a 2xx status is not one of success."""
    if not call.success:
        sign = sign_of_failure(body, call.writes)
        return sign and f"its `{sign}` reports a failure"
    scope = flow.scope()
    try:
        for name, condition in call.success.items():
            if not holds(name, condition, scope, flow.calendar, body):
                return f"its `{name}` is not as `success` requires"
    except UnreadableError as error:
        return str(error)
    return ""


def _judged(flow: Flow, call: Call, delivery: Delivery) -> Delivery:
    if call.on_status.get(delivery.code) == "empty":
        return Delivery("done", delivery.detail)
    if delivery.status == "done" and (doubt := _doubt(flow, call, delivery.body)):
        return replace(delivery, status="unknown", detail=f"{delivery.detail}, but {doubt}")
    return delivery


def _done(flow: Flow, call: Call, delivery: Delivery) -> CommitResponse:
    frame, kept = flow.frame, pruned(delivery.body, flow.task.graph.paths(call.call))
    if not is_too_large(kept):
        frame.responses[call.call] = kept
    elif not call.writes:
        return CommitResponse(result=flow.failed(), status=ACTION_STATUS_FAILED, detail="too much to keep in a session")
    if call.writes:
        frame.written, frame.acted, frame.failures = call.call, True, 0
        frame.locked = [name for name in flow.task.slots if name not in flow.task.graph.deferred] + frame.reached
    else:
        frame.fetched[call.call] = frame.seal
    frame.seal = frame.key = ""
    result = flow.advance()
    status = ACTION_STATUS_FAILED if flow.fault and not call.writes else ACTION_STATUS_DONE
    return CommitResponse(result=result, status=status, detail=flow.fault or delivery.detail)


def _outcome(flow: Flow, call: Call, delivery: Delivery, was_unsettled: bool) -> CommitResponse:
    rejection, delivery = _rejection(flow, call, delivery, was_unsettled), _judged(flow, call, delivery)
    # If an earlier attempt's outcome is unknown, it stays unknown even though this attempt failed.
    is_unknown = delivery.status == "unknown" or (delivery.status == "failed" and was_unsettled)
    if call.writes and is_unknown and not rejection:
        result = flow.failed() if call.may_repeat else flow.finish(flow.saying("not_again"))
        return CommitResponse(result=result, status=ACTION_STATUS_UNKNOWN, detail=delivery.detail)
    flow.state.unsettled.pop(flow.frame.seal, None)
    if rejection:
        return CommitResponse(result=flow.reject(*rejection), status=ACTION_STATUS_REJECTED, detail=delivery.detail)
    if delivery.status == "done":
        return _done(flow, call, delivery)
    return CommitResponse(result=flow.failed(), status=ACTION_STATUS_FAILED, detail=delivery.detail)


async def carry_out(request: CommitRequest, tasks: Mapping[str, Task], settings: Settings) -> CommitResponse:
    """The webhook's origin comes from the release, so a request cannot redirect the call."""
    payload = json.loads(request.action.payload or "{}")
    state = State.load(payload.get("state", "").encode() or request.state)
    lost = state.fit(tasks)
    if lost or not state.frames or not (call := tasks[state.frames[-1].task].graph.calls.get(state.frames[-1].step)):
        raise InvalidRequestError(tr("this release did not propose that action"))
    calendar = Calendar(datetime.fromisoformat(payload["now"]), settings.task.day_first)
    flow = Flow(tasks, settings, state, calendar, payload["known"], payload["notes"], payload.get("left", []))
    flow.can_hand_off = payload.get("can_hand_off")
    body = {
        "task": flow.task.name,
        **({"call": call.call} if call.call else {}),
        "slots": flow.scope().sent(),
        "session_id": request.session_id,
        "language": flow.frame.language,
        "time_zone": payload["time_zone"],
    }
    delivery = await call_webhook(call, request.idempotency_key, body, request_of(call, flow.scope()))
    return _outcome(flow, call, delivery, payload["was_unsettled"])
