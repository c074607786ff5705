"""Calls a task's webhook, and words the outcome."""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from botmux.content.settings.base import worded
from botmux.content.settings.task import TaskSettings
from botmux.errors import InvalidRequestError
from botmux.language.values.found import Calendar
from botmux.runtime.rpc.webhooks import Delivery, call_webhook
from botmux.services.task.dialogue.flow import Flow
from botmux.services.task.dialogue.state import State
from botmux.services.task.dialogue.templates import placeholders
from botmux.services.task.slots.slot import Problem
from botmux.services.task.task import Task
from botmux.v1.bot_pb2 import (
    ACTION_STATUS_DONE,
    ACTION_STATUS_FAILED,
    ACTION_STATUS_REJECTED,
    ACTION_STATUS_UNKNOWN,
    CommitRequest,
    CommitResponse,
    ProposeResponse,
)

_MAX_RESULT_TEXT = 2000


def _text(value: object, language: str) -> str:
    if isinstance(value, dict):
        return _text(value.get(language) or value.get("en") or value.get("zh"), language) if value else ""
    if isinstance(value, list):
        return ("、" if language == "zh" else ", ").join(str(item) for item in value)[:_MAX_RESULT_TEXT]
    if isinstance(value, bool):
        return (("no", "yes"), ("否", "是"))[language == "zh"][value]
    return "" if value is None else str(value)[:_MAX_RESULT_TEXT].encode(errors="replace").decode()


def _results(names: list[str], body: Mapping[str, Any], language: str) -> Iterator[tuple[str, str]]:
    """`{parcel.eta}` is body["parcel"]["eta"]. A name that the body lacks is left out."""
    for name in names:
        value: Any = body
        for part in name.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        if value is not None:
            yield name, _text(value, language)


def _failed(flow: Flow) -> ProposeResponse:
    """Offers a retry or, after too many failures, a person. Either way the failure is reported."""
    frame = flow.frame
    frame.failures += 1
    if 0 < flow.settings.offer_person_after <= frame.failures:
        flow.note("still_unknown" if flow.unsettled else "still_failing")
        frame.offered_person = True
    return flow.ask("retry")


def _rejected(flow: Flow, rejection: Mapping[str, Any]) -> ProposeResponse:
    frame, name = flow.frame, str(rejection.get("slot"))
    message, slot = _text(rejection.get("message"), frame.language), flow.task.slots.get(name)
    if not slot or slot.spec.from_client or flow.known.get(name):
        return flow.finish(message or flow.saying("refused"))
    if message:
        flow.notes.append(message)
    else:
        flow.explain(slot, Problem("invalid"))
    frame.values.pop(name, None)
    frame.seal = frame.key = ""
    frame.rejections += 1
    frame.offered_person = 0 < flow.settings.offer_person_after <= frame.rejections
    return flow.ask("slot", name)


def _outcome(flow: Flow, delivery: Delivery, read_only: bool, was_unsettled: bool) -> CommitResponse:
    task, language, detail = flow.task, flow.frame.language, delivery.detail
    rejection = delivery.body.get("reject")
    # If an earlier attempt's outcome is unknown, it stays unknown even though this attempt failed.
    doubt = delivery.status == "unknown" or (delivery.status == "failed" and was_unsettled)
    if doubt and not read_only and not isinstance(rejection, dict):
        return CommitResponse(result=_failed(flow), status=ACTION_STATUS_UNKNOWN, detail=detail)
    flow.state.unsettled.pop(flow.frame.seal, None)
    if isinstance(rejection, dict):
        return CommitResponse(result=_rejected(flow, rejection), status=ACTION_STATUS_REJECTED, detail=detail)
    if delivery.status == "done":
        wanted = (
            [n for n in placeholders(worded(task.spec.reply, language)) if n not in task.slots]
            if task.spec.reply
            else []
        )
        results = dict(_results(wanted, delivery.body, language))
        if missing := [name for name in wanted if name not in results]:
            detail = f"the response has no {', '.join(missing)}"
        if not missing or not read_only:
            text = flow.saying("no_details") if missing else flow.reply(results)
            return CommitResponse(result=flow.finish(text), status=ACTION_STATUS_DONE, detail=detail)
    return CommitResponse(result=_failed(flow), status=ACTION_STATUS_FAILED, detail=detail)


async def carry_out(request: CommitRequest, tasks: Mapping[str, Task], settings: TaskSettings) -> CommitResponse:
    """The webhook's URL comes from the release, so a request cannot redirect the call."""
    state, task = State.load(request.state), tasks.get(request.action.name)
    if not state.frames or not task or not task.spec.action or state.frames[-1].task != task.name:
        raise InvalidRequestError("this release did not propose that action")
    payload, action = json.loads(request.action.payload), task.spec.action
    state.fit(tasks)
    calendar = Calendar(datetime.fromisoformat(payload["now"]), settings.day_first)
    flow = Flow(tasks, settings, state, calendar, payload["known"], payload["notes"])
    body = {
        "task": task.name,
        "slots": payload["slots"],
        "session_id": request.session_id,
        "language": flow.frame.language,
        "time_zone": payload["time_zone"],
    }
    delivery = await call_webhook(action, request.idempotency_key, body)
    return _outcome(flow, delivery, action.read_only, payload["was_unsettled"])
