"""What a task makes of the JSON that a backend returns."""

import json
from collections.abc import Sequence
from typing import Any

MAX_TEXT = 2000
MAX_ITEMS = 100
MAX_KEPT_BYTES = 2**17
_MAX_DEPTH = 16
_LANGUAGES = ("zh", "en")


class UnreadableError(Exception):
    """A response lacks a value that a step needs, or has one of the wrong kind."""

    def __init__(self, name: str) -> None:
        super().__init__(f"the response has no usable {name}")
        self.name = name


def value_at(value: Any, path: Sequence[str], name: str) -> Any:
    """`parcel.eta` is value["parcel"]["eta"], and `items.0` the first of a list."""
    for part in path:
        if isinstance(value, dict) and part in value:
            value = value[part]
        elif isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            value = value[int(part)]
        else:
            raise UnreadableError(name)
    return value


def as_text(value: object, language: str) -> str:
    if isinstance(value, dict):
        return as_text(value.get(language) or value.get("en") or value.get("zh"), language)
    if isinstance(value, list):
        return ("、" if language == "zh" else ", ").join(as_text(item, language) for item in value)[:MAX_TEXT]
    if isinstance(value, bool):
        return (("no", "yes"), ("否", "是"))[language == "zh"][value]
    return "" if value is None else str(value)[:MAX_TEXT].encode(errors="replace").decode()


def is_record(value: object) -> bool:
    """Whether it is an object, other than one text in each language."""
    return isinstance(value, dict) and not value.keys() <= set(_LANGUAGES)


def pruned(value: Any, paths: Sequence[Sequence[str]], depth: int = 0) -> Any:
    """Only these paths, of bounded size, so that a session stores no more of a customer's record than it needs."""
    if depth > _MAX_DEPTH:
        return None
    if isinstance(value, list):
        inner = [path[1:] if path and path[0].isdecimal() else path for path in paths]
        return [pruned(item, inner, depth + 1) for item in value[:MAX_ITEMS]]
    if isinstance(value, dict):
        wanted = dict.fromkeys((*(path[0] for path in paths if path), *_LANGUAGES))
        kept = {
            key: pruned(value[key], [path[1:] for path in paths if path and path[0] == key], depth + 1)
            for key in wanted
            if key in value
        }
        # An object with nothing of interest is still not an empty one.
        return kept or ({"": None} if value else {})
    return as_text(value, "") if isinstance(value, str) else value


def is_too_large(kept: object) -> bool:
    return len(json.dumps(kept, ensure_ascii=False).encode()) > MAX_KEPT_BYTES


def sign_of_failure(body: object, writes: bool) -> str:
    """The field by which a response with a 2xx status says that it failed, in any of the common conventions."""
    if not isinstance(body, dict):
        return ""
    code = body.get("code")
    signs = {name: body.get(name) not in (None, False, "", "0", [], {}) for name in ("error", "errors", "errcode")}
    signs |= {name: body.get(name) is False for name in ("ok", "success")}
    # For a look-up, "failed" may be the status of the payment that was looked up.
    signs["status"] = str(body.get("status")).lower() in (
        ("error", "fail", "failed", "failure") if writes else ("error",)
    )
    signs["code"] = isinstance(code, int) and code != 0 and code // 100 != 2 and ("msg" in body or "message" in body)
    return next((name for name, is_there in signs.items() if is_there), "")
