"""A task as a release holds it."""

from collections import Counter
from collections.abc import Collection, Mapping
from copy import copy
from functools import cached_property

from botmux.content.settings.base import SettingsSection, Wording, worded
from botmux.language.detection import Language
from botmux.language.folding import fold
from botmux.language.phrases import PhraseFinder
from botmux.services.task.flows.graph import StepGraph
from botmux.services.task.slots.slot import Slot
from botmux.services.task.spec import SlotSpec, TaskSpec

_TYPE_NAMES = {
    "date": ("date", "day", "日期", "日子"),
    "time": ("time", "时间"),
    "duration": ("duration", "时长"),
    "number": ("quantity", "数量"),
    "money": ("amount", "金额"),
    "phone": ("phone", "phone number", "电话", "手机", "手机号", "电话号码", "手机号码"),
    "email": ("email", "e-mail", "email address", "邮箱"),
}


class TaskRecord(SettingsSection):
    name: str
    # Without its examples, and with the graph's entities among its choices.
    spec: TaskSpec
    title: Wording
    # The languages that it has wordings in.
    languages: tuple[Language, ...]
    # For each word that its examples have outside their slots, the share of them that has it.
    words: dict[str, float]
    # The speech acts of its own examples, which therefore do start it. The name is a key of the stored JSON.
    stances: tuple[str, ...]


class Task:
    def __init__(self, record: TaskRecord) -> None:
        self.name, self.spec, self.words, self.speech_acts = record.name, record.spec, record.words, record.stances
        self.slots: Mapping[str, Slot] = {name: Slot(name, spec) for name, spec in record.spec.slots.items()}
        self.graph, self._record = StepGraph(record.spec), record

    def with_options(self, options: Mapping[str, Collection[str]]) -> "Task":
        """The task as one session has it: each pick that the backend has given a list for is a choice slot."""
        if not options:
            return self
        task, slots = copy(self), dict(self.slots)
        for name, labels in options.items():
            pick, values = self.graph.picks[name], dict.fromkeys(labels, ())
            about = {"ask": pick.ask, "label": pick.label, "aliases": pick.aliases}
            slots[name] = Slot(name, SlotSpec(type="choice").model_copy(update={"values": values, **about}))
        task.slots = slots
        vars(task).pop("_names", None)
        return task

    def title(self, language: str) -> str:
        return worded(self._record.title, language)

    def language_for(self, wanted: str) -> str:
        """Falls back to a language that the operator wrote the task in, so that a reply never mixes two."""
        return wanted if wanted in self._record.languages else self._record.languages[0]

    @cached_property
    def _names(self) -> tuple[PhraseFinder, list[str]]:
        types = Counter(slot.type for slot in self.slots.values())
        names = {n: s.name for s in self.slots.values() if types[s.type] == 1 for n in _TYPE_NAMES.get(s.type, ())}
        own = {
            slot.name: [
                fold(n) for n in (slot.name.replace("_", " "), *(slot.spec.label or {}).values(), *slot.spec.aliases)
            ]
            for slot in self.slots.values()
        }
        # A "delivery address" is also "the address", and 收货地址 is 地址.
        heads = {(n.split()[-1] if n.isascii() else n[-2:], slot) for slot, all_ in own.items() for n in all_ if n}
        counts = Counter(head for head, _ in heads)
        names |= {head: slot for head, slot in sorted(heads) if counts[head] == 1 and head != "number"}
        names |= {name: slot for slot, all_ in own.items() for name in all_ if name}
        return PhraseFinder(list(names)), list(names.values())

    def mentions(self, text: str) -> list[tuple[int, int, str]]:
        """Where a folded text names a slot, and which."""
        finder, slots = self._names
        return [(start, end, slots[index]) for index, start, end in finder.longest(text)]
