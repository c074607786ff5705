"""Makes the HTTP request of a call. A value stays a value: it is escaped for the place where it stands."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any
from urllib.parse import quote, urlencode

from botmux.content.settings.webhook import SECRET
from botmux.runtime.rpc.webhooks import HttpRequest
from botmux.services.task.dialogue.templates import fill, placeholders
from botmux.services.task.flows.calls import WHOLE_VALUE, ActionSpec
from botmux.services.task.flows.responses import UnreadableError
from botmux.services.task.flows.scope import Scope

# Without $, { and }, a user's text cannot name a secret. Without quotes, commas and semicolons it cannot add a field.
_SAFE_IN_HEADER = " !#&'()*+/:<=>?@[]^`|"


class BadPathError(Exception):
    """A value would make a URL name another resource, as an empty one or .. does."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


def _escaped(template: str, scope: Scope, safe: str = "") -> str:
    return fill(template, {name: quote(scope.plain(name), safe) for name in placeholders(template)})


def _is_left_out(template: object, scope: Scope) -> bool:
    """A field that is just one slot is not sent while that slot is empty."""
    whole = isinstance(template, str) and WHOLE_VALUE.fullmatch(template)
    return bool(whole and scope.value(whole[1]) is None)


def _encoded(fields: Mapping[str, str], scope: Scope) -> str:
    pairs = [(key, scope.filled(text)) for key, text in fields.items() if not _is_left_out(text, scope)]
    return urlencode(pairs, quote_via=quote)


def _url(spec: ActionSpec, scope: Scope) -> str:
    for segment in spec.url.partition("?")[0].split("/"):
        # Some servers decode %2F before they resolve dots.
        if (names := placeholders(segment)) and {".", ".."} & set(re.split(r"[/\\;]", scope.filled(segment) or ".")):
            raise BadPathError(names[0])
    url, query = _escaped(spec.url, scope), _encoded(spec.query, scope)
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


def _header(template: str, scope: Scope) -> str:
    parts = SECRET.split(template)
    return "".join(f"${{{p}}}" if index % 2 else _escaped(p, scope, _SAFE_IN_HEADER) for index, p in enumerate(parts))


def _typed(name: str, wanted: str | None, scope: Scope) -> Any:
    value, slot = scope.value(name), scope.task.spec.slots.get(name)
    kind = wanted or (slot.type if slot else "")
    if kind in ("number", "money"):
        with suppress(ArithmeticError, ValueError):
            if abs(number := Decimal(scope.plain(name))) < 10**30:
                return float(number) if number % 1 else int(number)
        if not slot:
            raise UnreadableError(name)
    if kind == "yes_no":
        return {"yes": True, "no": False}.get(value, value)
    return scope.plain(name) if kind or isinstance(value, dict) else value


def _json(template: Any, scope: Scope) -> Any:
    if isinstance(template, dict):
        return {key: _json(inner, scope) for key, inner in template.items() if not _is_left_out(inner, scope)}
    if isinstance(template, list):
        return [_json(inner, scope) for inner in template if not _is_left_out(inner, scope)]
    if not isinstance(template, str):
        return template
    whole = WHOLE_VALUE.fullmatch(template)
    return _typed(whole[1], whole[2], scope) if whole else scope.filled(template)


def request_of(spec: ActionSpec, scope: Scope) -> HttpRequest:
    """Raises UnreadableError and BadPathError."""
    scope.require(spec.names())
    headers = {name: _header(text, scope) for name, text in spec.headers.items() if not _is_left_out(text, scope)}
    body = "" if spec.is_rest else None
    if spec.body is not None:
        body = json.dumps(_json(spec.body, scope), ensure_ascii=False)
    elif spec.form is not None:
        body, headers = _encoded(spec.form, scope), {"Content-Type": "application/x-www-form-urlencoded"} | headers
    return HttpRequest(_url(spec, scope), headers, spec.method or "POST", body)
