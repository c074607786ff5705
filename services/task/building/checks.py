"""Validates tasks.yaml beyond its schema."""

import re
from datetime import UTC, datetime
from functools import partial

from botmux.content.files.yaml_files import YamlFile
from botmux.language.folding import fold
from botmux.language.values.found import Calendar
from botmux.language.words import units
from botmux.messages import tr
from botmux.services.task.building.examples import Utterance
from botmux.services.task.building.faults import fault, suggestion
from botmux.services.task.building.flow_checks import FlowCheck
from botmux.services.task.slots.slot import ORDERED, Slot
from botmux.services.task.spec import SlotSpec, TasksFile

# Any moment will do to see whether a limit can be read.
_SOME_MOMENT = datetime(2028, 1, 1, tzinfo=UTC)
_ONLY_FOR = {
    "values": ("choice", "text"),
    "from_graph": ("choice",),
    "integer": ("number", "money"),
    "units": ("number", "duration"),
    "currency": ("money",),
    "region": ("phone",),
    "takes_questions": ("text",),
    "min": (*ORDERED, "text"),
    "max": (*ORDERED, "text"),
}


class TaskCheck:
    def __init__(self, file: YamlFile[TasksFile], name: str, day_first: bool | None) -> None:
        self._file, self._name, self._task = file, name, file.value.tasks[name]
        self._calendar, self._fault = Calendar(_SOME_MOMENT, day_first), partial(fault, file, name)
        self._earlier: dict[str, Slot] = {}

    def examples(self) -> list[Utterance]:
        """Checks the task, and returns its examples."""
        for name, spec in self._task.slots.items():
            self._earlier[name] = self._slot(name, spec)
        FlowCheck(self._file, self._name, self._earlier, self._calendar).run()
        return [self._example(index, text) for index, text in enumerate(self._task.examples) if text.strip()]

    def _example(self, index: int, text: str) -> Utterance:
        example = Utterance.parse(text)
        for start, end, slot in example.values:
            if slot not in self._task.slots:
                hint = suggestion(slot, self._task.slots) or tr(" Declare it under `slots`.")
                raise self._fault(
                    tr("({slot}) is not a slot of this task.{hint}", slot=slot, hint=hint), "examples", index
                )
            if not example.text[start:end].strip():
                raise self._fault(tr("the value of ({slot}) is empty.", slot=slot), "examples", index)
        typo = re.search(r"[\]】]\s*[(（{]|\w[(（](\w+)[)）]", example.text)
        if typo and (not typo[1] or typo[1] in self._task.slots):
            raise self._fault(tr("mark a value as [value](slot), with nothing between ] and (."), "examples", index)
        if not units(fold(example.text)):
            raise self._fault(tr("this example has no words."), "examples", index)
        return example

    def _slot(self, name: str, spec: SlotSpec) -> Slot:
        keys = ("slots", name)
        try:
            slot = Slot(name, spec)
        except ValueError as error:
            raise self._fault(str(error), *keys, "pattern") from None
        for key, types in _ONLY_FOR.items():
            if getattr(spec, key) and (slot.type if key in ("min", "max") else spec.type) not in types:
                raise self._fault(tr("this is only for a slot of type {types:or}.", types=types), *keys, key)
        if spec.type == "choice" and not (spec.values or spec.from_graph):
            raise self._fault(tr("a choice needs `values` or `from_graph`."), *keys)
        if spec.type == "pattern" and not spec.pattern:
            raise self._fault(tr("it needs a `pattern`."), *keys)
        if spec.from_client and spec.ask:
            raise self._fault(tr("a slot that comes from the client is never asked for."), *keys, "ask")
        self._synonyms(spec, keys)
        self._limits(slot, keys)
        self._conditions(spec, keys)
        return slot

    def _synonyms(self, spec: SlotSpec, keys: tuple[str, ...]) -> None:
        owners: dict[str, str] = {}
        for value, synonyms in spec.values.items():
            for word in (value, *synonyms):
                if owners.setdefault(fold(word), value) != value:
                    raise self._fault(
                        tr(
                            "{word} stands for both {other} and {value}.",
                            word=word,
                            other=owners[fold(word)],
                            value=value,
                        ),
                        *keys,
                        "values",
                    )

    def _readable(self, slot: Slot, text: str, *keys: str) -> str:
        value = slot.parse(text, self._calendar)
        if not value and not slot.spec.from_graph:
            hint = tr(" Write a date as 2027-03-15, today or in 30 days.") if slot.type == "date" else ""
            raise self._fault(
                tr("{text} is not a value that {name} can have.{hint}", text=text, name=slot.name, hint=hint), *keys
            )
        return value

    def _limits(self, slot: Slot, keys: tuple[str, ...]) -> None:
        spec, values = slot.spec, {}
        for key, limit in (("min", spec.min), ("max", spec.max)):
            if limit and slot.type == "text":
                if not limit.isdecimal() or len(limit) > 9:
                    raise self._fault(tr("for text, this is a number of characters."), *keys, key)
            elif limit in self._task.slots:
                if limit not in self._earlier or self._earlier[limit].type != slot.type:
                    raise self._fault(tr("{limit} must be an earlier slot of the same type.", limit=limit), *keys, key)
            elif limit:
                values[key] = self._readable(slot, limit, *keys, key)
        if spec.default:
            values["default"] = self._readable(slot, spec.default, *keys, "default")
        for key, value in values.items():
            # A fixed date may be within a moving limit today and not at another time.
            if value and slot.type != "date" and slot.check(value, dict.fromkeys(self._earlier, ""), self._calendar):
                raise self._fault(tr("this is outside the slot's own limits."), *keys, key)

    def _conditions(self, spec: SlotSpec, keys: tuple[str, ...]) -> None:
        for name, condition in spec.when.items():
            other = self._earlier.get(name)
            if other is None:
                raise self._fault(
                    tr(
                        "{name} must be an earlier slot.{suggestion}",
                        name=name,
                        suggestion=suggestion(name, self._earlier),
                    ),
                    *keys,
                    "when",
                )
            if (condition.min or condition.max) and other.type not in ORDERED:
                raise self._fault(tr("{name} has no order, so it takes no min or max.", name=name), *keys, "when")
            for text in filter(None, (*condition.values, condition.min, condition.max)):
                self._readable(other, text, *keys, "when")
