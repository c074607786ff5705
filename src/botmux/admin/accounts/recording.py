"""Records each call by staff that changes something. A new call is recorded without its handler knowing."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from google.protobuf.descriptor_pb2 import MethodOptions

from botmux.admin.accounts.audit import AuditLog
from botmux.runtime.rpc.access import CHAT_PREFIX
from botmux.runtime.rpc.api import CALLER, Api, Handler, Method
from botmux.runtime.rpc.roles import STAFF_ROLES, role_of

# These have side effects, but change nothing that a customer gets.
_UNRECORDED = {"ask", "ask_as_test", "feedback", "sign_out", "create_draft", "list_inbox"}
# What a call is recorded as if its request says `undo`.
_UNDOING = {"dismiss_gap": "restore_gap", "dismiss_suggestions": "restore_suggestions", "remove_kept_case": "undo_fix"}


def _edited(_: Any, response: Any) -> Iterable[str]:
    return [*response.edit.after.questions, *response.edit.before.questions][:1]


def _kept(_: Any, response: Any) -> Iterable[str]:
    """By its answer, since the message is a customer's, and must go with their session."""
    return [response.kept.wanted.question]


def _canary(_: Any, response: Any) -> Iterable[str]:
    plan = response.canary.plan
    return plan.release, plan.service, plan.address


def _handoff(request: Any, _: Any) -> Iterable[str]:
    return [request.key]


def _account(request: Any, _: Any) -> Iterable[str]:
    return request.name, role_of(request.role) or ""


def files_of(draft: Any) -> list[str]:
    """Each upload by the name that its owner gave it."""
    paths = sorted([*draft.added_files, *draft.replaced_files, *draft.removed_files])
    return [draft.own_names.get(path, path) for path in paths]


# What a call was done to, from its request and its response. Each field is named, so that no password and nothing of
# a customer's gets into the record by default.
_SUBJECTS: dict[str, Callable[[Any, Any], Iterable[str]]] = {
    **dict.fromkeys(("add_entry", "change_entry", "delete_entry", "undo_edit", "resolve_clash"), _edited),
    **dict.fromkeys(("start_canary", "promote_canary", "abort_canary"), _canary),
    **dict.fromkeys(("add_account", "change_account"), _account),
    **dict.fromkeys(("take_handoff", "reply_to_handoff", "end_handoff", "mark_left_message"), _handoff),
    **dict.fromkeys(("fix_turn", "remove_kept_case"), _kept),
    "remove_account": lambda request, _: [request.name],
    "answer_gap": lambda request, _: request.questions[:1],
    "accept_suggestions": lambda _, response: [one for edit in response.edits for one in edit.after.questions[:1]],
    "publish_draft": lambda _, response: files_of(response.draft),
    "use_release": lambda request, _: [request.release],
}


def recorded(audit: AuditLog, action: str, handler: Handler) -> Handler:
    async def record(request: Any, name: str) -> Any:
        done = _UNDOING[action] if getattr(request, "undo", False) and action in _UNDOING else action
        try:
            response = await handler(request)
        except Exception:
            await audit.add(name, done, failed=True)
            raise
        if action != "change_entry" or response.HasField("edit"):  # An entry that is saved as it was has no edit.
            subject = _SUBJECTS[action](request, response) if action in _SUBJECTS else ()
            await audit.add(name, done, ", ".join(filter(None, subject)))
        return response

    async def handle(request: Any) -> Any:
        if (caller := CALLER.get()).role not in STAFF_ROLES:
            return await handler(request)
        # Shielded, or a caller could leave no record by hanging up halfway.
        return await asyncio.shield(record(request, caller.name.removeprefix(CHAT_PREFIX)))

    return handle


def _is_recorded(method: Method) -> bool:
    reads = method.descriptor.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
    return not (reads or method.descriptor.client_streaming or method.name in _UNRECORDED)


def recording(api: Api, audit: AuditLog) -> Api:
    handlers = {
        method.name: recorded(audit, method.name, method.handler) if _is_recorded(method) else method.handler
        for method in api.methods()
    }
    return replace(api, handlers=SimpleNamespace(**handlers))
