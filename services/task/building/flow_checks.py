"""Checks a task's steps along every path: that each can be reached, and that it has the values that it names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from botmux.content.files.yaml_files import YamlFile
from botmux.language.values.found import Calendar
from botmux.messages import tr
from botmux.services.task.building.faults import fault, suggestion
from botmux.services.task.dialogue.templates import names_in, placeholders
from botmux.services.task.flows.calls import ActionSpec, Condition, StatusRejection
from botmux.services.task.flows.conditions import is_limit
from botmux.services.task.flows.steps import (
    MAX_STEPS,
    Ask,
    Call,
    Goto,
    If,
    Offer,
    Pick,
    Position,
    Step,
    Steps,
    all_steps,
    names_read,
)
from botmux.services.task.slots.slot import ORDERED, Slot
from botmux.services.task.spec import TasksFile


@dataclass(frozen=True)
class _Known:
    """What is true at a step, whichever path led there."""

    # The slots, calls and picks that it may name.
    names: frozenset[str]
    # For each required slot with a closed set of values, those that it can still have.
    possible: Mapping[str, frozenset[str]] = field(default_factory=dict)

    def plus(self, *names: str) -> "_Known":
        return replace(self, names=self.names.union(names))


def _merged(one: _Known | None, other: _Known | None) -> _Known | None:
    """Where two branches meet. None stands for one that has ended the task."""
    if not one or not other:
        return one or other
    return _Known(one.names & other.names, {name: own | other.possible[name] for name, own in one.possible.items()})


class FlowCheck:
    def __init__(self, file: YamlFile[TasksFile], name: str, slots: Mapping[str, Slot], calendar: Calendar) -> None:
        self._tasks, self._slots, self._calendar = file.value.tasks, slots, calendar
        self._task, self._fault = self._tasks[name], partial(fault, file, name)
        # The calls and picks.
        self._made: dict[str, Step] = {}

    def run(self) -> None:
        task, steps = self._task, list(all_steps(self._task.steps))
        if len(steps) > MAX_STEPS:
            raise self._fault(tr("over the limit of {limit} steps.", limit=MAX_STEPS), "steps")
        if steps and (key := next((key for key in ("action", "confirm", "reply") if getattr(task, key)), None)):
            raise self._fault(tr("a task with `steps` has this as one of them: `call`, `confirm` or `say`."), key)
        for position, step in steps:
            name = step.call if isinstance(step, Call) else step.pick if isinstance(step, Pick) else ""
            if name and (name in self._slots or self._made.setdefault(name, step) is not step):
                raise self._fault(tr("{name} is already the name of a slot, a call or a pick.", name=name), *position)
        deferred = {name for _, step in steps if isinstance(step, Ask) for name in step.ask}
        closed = {name: values for name, slot in self._slots.items() if (values := _closed_values(slot))}
        known = _Known(frozenset(self._slots.keys() - deferred), closed)
        for name in self._slots.keys() - deferred:
            self._question(name, known)
        self._names(names_in(task.confirm), known, ("confirm",))
        if task.action:
            self._names(task.action.names(), known, ("action",))
            self._request(task.action, known, ("action",))
        else:
            self._names(names_in(task.reply), known, ("reply",))
        self._steps(task.steps, known, ("steps",))

    def _names(self, names: Iterable[str], known: _Known, position: Position) -> None:
        for name in names:
            head = name.partition(".")[0]
            if head in self._slots and head != name:
                raise self._fault(
                    tr("{{{name}}}: {head} is a slot, and has no parts.", name=name, head=head), *position
                )
            if head in known.names:
                continue
            if head in self._slots or head in self._made:
                raise self._fault(
                    tr("{{{name}}} is used here, but not every path here has its step before.", name=name), *position
                )
            what = tr("a slot, a call or a pick") if self._task.steps else tr("a slot")
            hint = suggestion(head, (*self._slots, *self._made))
            raise self._fault(
                tr("{{{name}}} is not {what} of this task.{hint}", name=name, what=what, hint=hint), *position
            )

    def _question(self, name: str, known: _Known) -> None:
        for key in ("ask", "why", "invalid"):
            self._names(names_in(getattr(self._slots[name].spec, key)), known.plus(name), ("slots", name, key))

    def _steps(self, steps: Steps, known: _Known | None, position: Position) -> _Known | None:
        """What is known after them, or None if they end the task."""
        for index, step in enumerate(steps):
            if known is None:
                raise self._fault(tr("this step can never be reached: the task has ended before it."), *position, index)
            self._names(names_read(step), known, (*position, index))
            known = self._step(step, known, (*position, index))
        return known

    def _step(self, step: Step, known: _Known, here: Position) -> _Known | None:
        match step:
            case Ask():
                for name in step.ask:
                    if name not in self._slots:
                        raise self._fault(
                            tr(
                                "{name} is not a slot of this task.{suggestion}",
                                name=name,
                                suggestion=suggestion(name, self._slots),
                            ),
                            *here,
                        )
                    if not self._slots[name].spec.ask:
                        raise self._fault(tr("{name} needs an `ask` under `slots`.", name=name), *here)
                    self._question(name, known := known.plus(name))
            case Call():
                self._request(step, known, here)
                return known.plus(step.call)
            case If():
                return self._if(step, known, here)
            case Offer():
                declined = self._steps(step.otherwise, known, (*here, "else"))
                return _merged(self._steps(step.then, known, (*here, "then")), declined) if step.then else known
            case Pick():
                if step.source.partition(".")[0] not in self._made:
                    raise self._fault(tr("`from` names a list in a response, such as free.times."), *here, "from")
                self._steps(step.otherwise, known, (*here, "else"))
                return known.plus(step.pick)
            case Goto():
                self._goto(step, here)
                return None
            case "end" | "handoff":
                return None
        return known

    def _request(self, call: ActionSpec, known: _Known, here: Position) -> None:
        for name in placeholders(call.url.partition("?")[0]):
            spec = self._slots[name].spec if name in self._slots else None
            if spec and not (spec.ask or spec.default or spec.from_client):
                raise self._fault(
                    tr("{{{name}}} is in the path, so it needs an `ask` or a `default`.", name=name), *here, "url"
                )
        for status, meaning in call.on_status.items():
            if isinstance(meaning, StatusRejection):
                place = (*here, "on_status", str(status))
                self._names([*filter(None, [meaning.slot]), *names_in(meaning.message)], known, place)
        for condition in call.success.values():
            self._operands(None, condition, (*here, "success"))
            self._names((name for text in condition.operands for name in placeholders(text)), known, (*here, "success"))

    def _operands(self, slot: Slot | None, condition: Condition, here: Position) -> None:
        limits = [limit for limit in (condition.min, condition.max) if limit]
        if slot and limits and slot.type not in ORDERED:
            raise self._fault(tr("{name} has no order, so it takes no min or max.", name=slot.name), *here)
        for text in (text for text in (condition.operands if slot else limits) if not placeholders(text)):
            if slot and not slot.spec.from_graph and not slot.parse(text, self._calendar):
                raise self._fault(tr("{text} is not a value that {name} can have.", text=text, name=slot.name), *here)
            if not slot and not is_limit(text, self._calendar):
                raise self._fault(tr("{text} is neither a number nor a date.", text=text), *here)

    def _if(self, step: If, known: _Known, here: Position) -> _Known | None:
        met, unmet = dict(known.possible), dict(known.possible)
        for name, condition in step.conditions.items():
            self._operands(self._slots.get(name), condition, (*here, "if"))
            if name in met and not any(map(placeholders, condition.operands)):
                wanted, excluded = (
                    {self._slots[name].parse(text, self._calendar) for text in texts}
                    for texts in (condition.values, condition.excluded)
                )
                met[name] = frozenset() if condition.empty else (met[name] & (wanted or met[name])) - excluded
                if len(step.conditions) == 1:
                    unmet[name] -= met[name]
        if not all(met.values()):
            raise self._fault(tr("these steps can never be reached: the condition cannot hold here."), *here, "then")
        if not all(unmet.values()) and step.otherwise:
            raise self._fault(tr("these steps can never be reached: the condition always holds here."), *here, "else")
        otherwise = replace(known, possible=unmet) if all(unmet.values()) else None
        then = self._steps(step.then, replace(known, possible=met), (*here, "then"))
        return _merged(then, self._steps(step.otherwise, otherwise, (*here, "else")))

    def _goto(self, goto: Goto, here: Position) -> None:
        if goto.goto not in self._tasks:
            raise self._fault(
                tr("{goto} is not a task.{suggestion}", goto=goto.goto, suggestion=suggestion(goto.goto, self._tasks)),
                *here,
            )
        slots = self._tasks[goto.goto].slots
        for name in goto.values:
            if name not in slots:
                raise self._fault(
                    tr(
                        "{name} is not a slot of {goto}.{suggestion}",
                        name=name,
                        goto=goto.goto,
                        suggestion=suggestion(name, slots),
                    ),
                    *here,
                    "with",
                )
            if slots[name].from_client:
                raise self._fault(tr("only the client can give {name}.", name=name), *here, "with")


def _closed_values(slot: Slot) -> frozenset[str]:
    """All that a slot can hold once it has been asked for. Empty if it may hold anything, or nothing."""
    spec = slot.spec
    if not spec.ask or spec.when or spec.from_graph:
        return frozenset()
    return frozenset(("yes", "no") if slot.type == "yes_no" else spec.values)
