"""Judges a condition on a slot or on a part of a response."""

import re
from decimal import Decimal
from typing import Any

from botmux.language.folding import fold
from botmux.language.values.found import Calendar
from botmux.services.task.dialogue.templates import placeholders
from botmux.services.task.flows.calls import Condition
from botmux.services.task.flows.responses import UnreadableError, as_text, value_at
from botmux.services.task.flows.scope import Scope
from botmux.services.task.slots.slot import Slot
from botmux.services.task.spec import SlotCondition, SlotSpec

_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?", re.ASCII)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_DATE = Slot("date", SlotSpec(type="date"))


def _comparable(text: str) -> Decimal | str:
    """19.90 is 19.9, and true is yes."""
    text = fold(text).strip()
    return Decimal(text) if _NUMBER.fullmatch(text) else {"true": "yes", "false": "no"}.get(text, text)


def is_limit(text: str, calendar: Calendar) -> bool:
    """Whether a part of a response can be compared with it."""
    return bool(_NUMBER.fullmatch(text) or _DATE.parse(text, calendar))


def _within(name: str, text: str, limits: SlotCondition, calendar: Calendar) -> bool:
    """A number between numbers, or a date between dates."""
    given = [limit for limit in (limits.min, limits.max) if limit]
    if all(map(_NUMBER.fullmatch, (text, *given))):
        return Decimal(limits.min or text) <= Decimal(text) <= Decimal(limits.max or text)
    if (day := _ISO_DATE.match(text)) and all(_DATE.parse(limit, calendar) for limit in given):
        return _DATE.meets(day[0], limits, calendar)
    raise UnreadableError(name)


def holds(name: str, condition: Condition, scope: Scope, calendar: Calendar, body: Any = ...) -> bool:
    """With a `body`, the name is a path in that. An absent value raises UnreadableError unless `empty` asks about it:
    a backend that has renamed a field must not send every user down the `else` branch.
    """
    try:
        value = scope.value(name) if body is ... else value_at(body, name.split("."), name)
    except UnreadableError:
        if condition.empty is None:
            raise
        value = None
    is_empty = value in (None, "", [], {})
    if condition.empty not in (None, is_empty):
        return False
    if is_empty:
        return not (condition.values or condition.min or condition.max)
    slot = scope.task.slots[name] if body is ... and name in scope.task.spec.slots else None

    def operand(template: str) -> str:
        text = scope.filled(template)
        return (slot.parse(text, calendar) if slot else "") or text

    own = {_comparable(as_text(item, "en")) for item in (value if isinstance(value, list) else [value])}
    wanted, excluded = ({_comparable(operand(t)) for t in texts} for texts in (condition.values, condition.excluded))
    if (wanted and own.isdisjoint(wanted)) or not own.isdisjoint(excluded):
        return False
    limits = SlotCondition(min=scope.filled(condition.min), max=scope.filled(condition.max))
    for template, limit in ((condition.min, limits.min), (condition.max, limits.max)):
        if template and not (slot.parse(limit, calendar) if slot else is_limit(limit, calendar)):
            raise UnreadableError(next(iter(placeholders(template)), name))
    if not (limits.min or limits.max):
        return True
    return slot.meets(value, limits, calendar) if slot else _within(name, as_text(value, "en"), limits, calendar)
