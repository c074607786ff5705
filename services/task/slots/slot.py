"""One slot of a task: finds its values, checks them and shows them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from botmux.content.settings.base import worded
from botmux.language.detection import HAN
from botmux.language.folding import Folded, fold
from botmux.language.lexicon.yes_no import yes_or_no
from botmux.language.values.dates import find_dates, show_date
from botmux.language.values.durations import find_durations, seconds_of, show_duration
from botmux.language.values.emails import find_emails
from botmux.language.values.found import Calendar, Found, longest
from botmux.language.values.money import find_money
from botmux.language.values.numbers import MEASURES, find_counts
from botmux.language.values.ordinals import find_ordinals
from botmux.language.values.phones import find_phones
from botmux.language.values.times import find_times
from botmux.services.task.slots.addresses import ASKS_FOR_ADDRESS
from botmux.services.task.slots.choices import Choices
from botmux.services.task.slots.codes import Pattern
from botmux.services.task.slots.names import ASKS_FOR_NAME
from botmux.services.task.spec import SlotCondition, SlotSpec

ORDERED = ("number", "money", "date", "time", "duration")
CODES = ("pattern", "phone", "email")
# The replies for a value that may be valid, where the words around it say that it is not simply the one meant.
DOUBTS = ("not_exact", "ruled_out", "several", "unclear")
_HOW_MANY = re.compile(rf"how many|number of|quantity|数量|[人件]数|(?:几|多少)[{MEASURES}]")
_CURRENCY_SIGNS = {"CNY": "¥", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "JP¥", "HKD": "HK$"}


@dataclass(frozen=True, slots=True)
class Problem:
    """Why a value is refused: the name of a reply, and the limit that it mentions."""

    reply: str
    limit: str = ""


class Slot:
    """Raises ValueError for a pattern that is no regular expression."""

    def __init__(self, name: str, spec: SlotSpec) -> None:
        self.name, self.spec = name, spec
        self.choices = Choices(spec.values) if spec.values else None
        self.pattern = Pattern(spec.pattern) if spec.pattern else None
        self.type: str = spec.type
        if self.type in ("text", "name", "address", "pattern"):
            self.type = "choice" if self.choices else "pattern" if self.pattern and not self.pattern.loose else "text"
        self._units = sorted(map(fold, spec.units), key=len, reverse=True)

    @cached_property
    def wording(self) -> str:
        """All that the operator calls it and asks for it with, folded."""
        spec = self.spec
        texts = (self.name.replace("_", " "), *(spec.label or {}).values(), *spec.aliases, *(spec.ask or {}).values())
        return fold("; ".join(texts))

    @cached_property
    def kind(self) -> str:
        """For free text, "name" or "address" if its type says so, or its wording does. Else empty."""
        if self.type != "text" or self.spec.type in ("name", "address"):
            return self.spec.type if self.type == "text" else ""
        if not self.spec.ask or self.spec.takes_questions:
            return ""
        name, address = ASKS_FOR_NAME.search(self.wording), ASKS_FOR_ADDRESS.search(self.wording)
        return "" if bool(name) == bool(address) else "name" if name else "address"

    @property
    def _is_chinese(self) -> bool:
        return bool(self.spec.ask) and all(HAN.search(text) for text in (self.spec.ask or {}).values())

    @cached_property
    def counts(self) -> bool:
        """Whether it is for how many there are of something, unlike a floor or an age."""
        return self.type == "number" and bool(_HOW_MANY.search(self.wording))

    def label(self, language: str) -> str:
        return worded(self.spec.label, language) if self.spec.label else self.name.replace("_", " ")

    def find(self, message: Folded, calendar: Calendar) -> list[Found]:
        """Every value of this slot's type in a message. Free text and yes/no have no pattern, so they give none."""
        text = message.text
        match self.type:
            case "choice" if self.choices:
                return self.choices.find(text)
            case "pattern" if self.pattern:
                return self.pattern.find(message)
            case "number":
                return longest([*find_counts(text, self._units), *(() if self.counts else find_ordinals(text))])
            case "money":
                return find_money(text, self.spec.currency)
            case "date":
                return find_dates(text, calendar, self.looks_back(calendar))
            case "time":
                return find_times(text, calendar.now)
            case "duration":
                return find_durations(text) or self._in_own_unit(text)
            case "phone":
                return find_phones(text, self.spec.region, strict=bool(self.spec.region or self._is_chinese))
            case "email":
                return find_emails(message)
        return []

    def looks_back(self, calendar: Calendar) -> bool:
        """Whether it takes only dates up to today."""
        latest = find_dates(fold(self.spec.max), calendar) if self.spec.max and self.type == "date" else []
        return any(found.value <= calendar.now.date().isoformat() for found in latest)

    def _in_own_unit(self, text: str) -> list[Found]:
        """With `units: days`, a bare 3 is three days."""
        finds = find_counts(text) if self._units else []
        lengths = ((found, find_durations(found.value + self._units[0])) for found in finds if found.value)
        return [replace(found, value=length[0].value) for found, length in lengths if length]

    def parse(self, text: str, calendar: Calendar) -> str:
        """The value that an operator's limit, default or condition stands for. Empty if it is none."""
        message = Folded.of(text)
        if self.type == "text":
            return text
        if self.type == "yes_no":
            return {"true": "yes", "false": "no"}.get(message.text) or yes_or_no(message.text)
        if self.type == "time" and len(text) == 4 and text[1] == ":":
            message = Folded.of(f"0{text}")
        return next((f.value for f in self.find(message, calendar) if f.end - f.start == len(message.text)), "")

    def _rank(self, value: str) -> Decimal:
        if self.type == "duration":
            return Decimal(seconds_of(value))
        return Decimal(value.replace("-", "").replace(":", "") if self.type in ("date", "time") else value)

    def _beyond(self, value: str, low: str, high: str) -> Problem | None:
        in_time = self.type in ("date", "time")
        if low and self._rank(value) < self._rank(low):
            return Problem("too_early" if in_time else "too_low", low)
        if high and self._rank(value) > self._rank(high):
            return Problem("too_late" if in_time else "too_high", high)
        return None

    def check(self, value: str, others: Mapping[str, str], calendar: Calendar) -> Problem | None:
        """`others` has every slot of the task, the empty ones too, since a limit may name one."""
        spec = self.spec
        if (self.choices and value not in self.choices) or (self.pattern and not self.pattern.accepts(value)):
            return Problem("invalid")
        if self.type == "text":
            if spec.min and len(value) < int(spec.min):
                return Problem("too_short", spec.min)
            return Problem("too_long", spec.max) if spec.max and len(value) > int(spec.max) else None
        if self.type not in ORDERED:
            return None
        low, high = (others[x] if x in others else x and self.parse(x, calendar) for x in (spec.min, spec.max))
        try:
            if spec.integer and self._rank(value) % 1:
                return Problem("not_whole")
            return self._beyond(value, low or ("0" if self.type == "money" else ""), high)
        except (ValueError, ArithmeticError):
            return Problem("invalid")

    def meets(self, value: str, condition: SlotCondition, calendar: Calendar) -> bool:
        wanted = [fold(self.parse(option, calendar)) for option in condition.values]
        if not value or (wanted and fold(value) not in wanted):
            return False
        with suppress(ValueError, ArithmeticError):
            return not self._beyond(value, *(x and self.parse(x, calendar) for x in (condition.min, condition.max)))
        return False

    def show(self, value: str, language: str) -> str:
        with suppress(ValueError):  # A client's value may be in any form.
            if self.type == "date":
                return show_date(value, language)
            if self.type == "duration":
                return show_duration(value, language)
        if self.type == "yes_no" and language == "zh":
            return {"yes": "是", "no": "否"}.get(value, value)
        return value

    def show_in_full(self, value: str, language: str) -> str:
        """With the currency, for the bot's own sentences. An operator's template brings its own."""
        return _CURRENCY_SIGNS.get(self.spec.currency, "") + self.show(value, language)
