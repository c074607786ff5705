"""Turns a list in a response into the options of a `pick`."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from botmux.content.settings.base import worded
from botmux.language.values.dates import show_date
from botmux.language.values.found import Calendar
from botmux.services.task.dialogue.templates import fill, placeholders
from botmux.services.task.flows.responses import UnreadableError, as_text, is_record, value_at
from botmux.services.task.flows.scope import Scope
from botmux.services.task.flows.steps import Pick

MAX_LABEL = 200
_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?", re.ASCII)


def _readable(value: object, language: str, calendar: Calendar) -> str:
    """An ISO date is written as people write it, and a time with an offset is moved to the user's zone."""
    text = as_text(value, language)
    if _ISO_MOMENT.fullmatch(text):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text)
            moment = moment.astimezone(calendar.now.tzinfo) if moment.tzinfo else moment
            return show_date(moment.date().isoformat(), language) + f" {moment:%H:%M}" * (":" in text)
    return text


def options_of(pick: Pick, scope: Scope, calendar: Calendar) -> dict[str, Any]:
    """The items by their labels. Raises UnreadableError."""
    items, language = scope.value(pick.source) or [], scope.frame.language
    if not isinstance(items, list):
        raise UnreadableError(pick.source)
    template = worded(pick.show, language) if pick.show else "{name}"
    options: dict[str, Any] = {}
    for item in items:
        if is_record(item):
            names = (pick.value, *placeholders(template))
            fields = {name: value_at(item, name.split("."), f"{pick.source}.{name}") for name in names}
            label = fill(template, {name: _readable(value, language, calendar) for name, value in fields.items()})
        else:
            label = _readable(item, language, calendar)
        if not (label := " ".join(label.split())[:MAX_LABEL]):
            raise UnreadableError(pick.source)
        if item not in options.values():
            options[f"{label} ({len(options) + 1})" if label in options else label] = item
    return options
