"""What a {name} stands for: a slot, a picked item or one of its fields, or a part of a response."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from botmux.services.task.dialogue.state import Frame
from botmux.services.task.dialogue.templates import fill, placeholders
from botmux.services.task.flows.responses import UnreadableError, as_text, is_record, value_at
from botmux.services.task.task import Task


@dataclass(frozen=True, slots=True)
class Scope:
    task: Task
    frame: Frame
    # A pick's is the label of its item.
    values: Mapping[str, str]

    def value(self, name: str) -> Any:
        """As a request or a condition takes it. An empty slot is None. Raises UnreadableError."""
        graph, frame = self.task.graph, self.frame
        if name in self.task.spec.slots:
            return self.values.get(name)
        source, path = graph.locate(name)
        if source in graph.picks and source in self.values:
            item = frame.options[source].get(self.values[source])
            return value_at(item, path or (graph.picks[source].value.split(".") if is_record(item) else []), name)
        if source not in frame.responses:
            raise UnreadableError(name)
        return value_at(frame.responses[source], path, name)

    def plain(self, name: str) -> str:
        """The value as text that is the same in either language."""
        value = self.value(name)
        return str(value).lower() if isinstance(value, bool) else as_text(value, "en")

    def filled(self, template: str) -> str:
        return fill(template, {name: self.plain(name) for name in placeholders(template)})

    def require(self, names: Iterable[str]) -> list[Any]:
        """The values. Only a slot may be empty."""
        values = {name: self.value(name) for name in names}
        if missing := [name for name, value in values.items() if value is None and name not in self.task.spec.slots]:
            raise UnreadableError(missing[0])
        return list(values.values())

    def shown(self, name: str) -> str:
        """For the user to read."""
        if slot := self.task.slots.get(name):
            return slot.show(self.values[name], self.frame.language) if name in self.values else ""
        with suppress(UnreadableError):
            return as_text(self.value(name), self.frame.language)
        return ""

    def reached(self) -> dict[str, str]:
        """The slots as far as the task has come, without those that were given ahead of their step."""
        first = (name for name in self.values if name not in self.task.graph.deferred)
        return {name: self.values[name] for name in (*first, *self.frame.reached) if name in self.values}

    def sent(self) -> dict[str, str]:
        """The slots of botmux's own request."""
        return {name: self.plain(name) if name in self.task.graph.picks else v for name, v in self.reached().items()}
