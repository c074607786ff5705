"""One slot of a task: finds its values, checks them and shows them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

from botmux.content.settings.base import worded
from botmux.language.folding import Folded, fold
from botmux.language.lexicon.yes_no import yes_or_no
from botmux.language.values.dates import find_dates, show_date
from botmux.language.values.durations import find_durations, seconds_of, show_duration
from botmux.language.values.found import Calendar, Found
from botmux.language.values.money import find_money
from botmux.language.values.numbers import find_counts
from botmux.language.values.times import find_times
from botmux.services.task.slots.choices import Choices
from botmux.services.task.slots.codes import Pattern, find_emails, find_phones
from botmux.services.task.spec import SlotCondition, SlotSpec

ORDERED = ("number", "money", "date", "time", "duration")
# The replies for a value that may be valid, where the words around it say that it is not simply the one meant.
DOUBTS = ("not_exact", "ruled_out", "several", "unclear")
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
                return find_counts(text, self._units)
            case "money":
                return find_money(text, self.spec.currency)
            case "date":
                latest = find_dates(fold(self.spec.max), calendar) if self.spec.max else []
                return find_dates(text, calendar, any(f.value <= calendar.now.date().isoformat() for f in latest))
            case "time":
                return find_times(text, calendar.now)
            case "duration":
                return find_durations(text) or self._in_own_unit(text)
            case "phone":
                return find_phones(text)
            case "email":
                return find_emails(message)
        return []

    def _in_own_unit(self, text: str) -> list[Found]:
        """With `units: days`, a bare 3 is three days."""
        finds = find_counts(text) if self._units else []
        lengths = ((found, find_durations(found.value + self._units[0])) for found in finds)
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
