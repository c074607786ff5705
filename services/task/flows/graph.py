"""Compiles a task to a graph of steps. One without `steps` becomes its action and its reply."""

from dataclasses import dataclass

from botmux.services.task.dialogue.templates import names_in
from botmux.services.task.flows.digest import digest
from botmux.services.task.flows.steps import (
    Ask,
    Call,
    Confirm,
    If,
    Offer,
    Pick,
    Position,
    Say,
    Step,
    Steps,
    all_steps,
    kind_of,
    names_read,
    wording_of,
)
from botmux.services.task.spec import TaskSpec

# The name of a task's `action`, whose response needs no prefix.
ACTION = ""


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    # Sessions store it. A call's is its name, and any other's changes with its wording or its position.
    id: str
    step: Step
    # None is the end of the task.
    next: "Node | None"
    # After a condition that fails, a no, or nothing to pick.
    otherwise: "Node | None" = None


def steps_of(spec: TaskSpec) -> Steps:
    if spec.steps:
        return spec.steps
    steps: list[Step] = []
    if spec.action:
        steps.append(Call.model_construct(call=ACTION, confirm=spec.confirm, **dict(spec.action)))
    elif spec.confirm:
        steps.append(Confirm(confirm=spec.confirm))
    return (*steps, Say(say=spec.reply)) if spec.reply else tuple(steps)


class StepGraph:
    def __init__(self, spec: TaskSpec) -> None:
        self._spec, self.steps = spec, steps_of(spec)
        every = [step for _, step in all_steps(self.steps)]
        self.calls = {step.call: step for step in every if isinstance(step, Call)}
        self.picks = {step.pick: step for step in every if isinstance(step, Pick)}
        # The slots that wait for their step. The others are asked for before the first step.
        self.deferred = {name for step in every if isinstance(step, Ask) for name in step.ask} | set(self.picks)
        self.nodes: dict[str, Node] = {}
        self.start = self._link(self.steps, ("steps",), None)

    def _link(self, steps: Steps, position: Position, after: Node | None) -> Node | None:
        for index, step in reversed(list(enumerate(steps))):
            here, otherwise = (*position, index), None
            if isinstance(step, If | Offer | Pick):
                rejoins = isinstance(step, If) or (isinstance(step, Offer) and step.then)
                otherwise = self._link(step.otherwise, (*here, "else"), after if rejoins else None)
            if isinstance(step, If | Offer):
                after = self._link(step.then, (*here, "then"), after)
            after = Node(self._id(step, here), step, after, otherwise)
            self.nodes[after.id] = after
        return after

    def _id(self, step: Step, position: Position) -> str:
        if isinstance(step, Call):
            return step.call
        if isinstance(step, Confirm) and not self._spec.steps:
            return ACTION
        return digest(position, kind_of(step), wording_of(step))

    def locate(self, name: str) -> tuple[str, list[str]]:
        """The call or pick that a name other than a slot's begins with, and the path from there."""
        head, *path = name.split(".")
        return (ACTION, [head, *path]) if ACTION in self.calls else (head, path)

    def call_of(self, name: str) -> str:
        """The call whose response a name is read from, directly or through a pick."""
        source, _ = self.locate(name)
        return self.call_of(self.picks[source].source) if source in self.picks else source

    def paths(self, call: str) -> list[list[str]]:
        """The parts of a call's response that the task reads."""
        names = [name for _, step in all_steps(self.steps) for name in names_read(step)]
        for slot in self._spec.slots.values():
            names += [name for wording in (slot.ask, slot.why, slot.invalid) for name in names_in(wording)]
        # In the reverse of the file's order, since a pick may be from a list inside an earlier pick's item.
        for pick in reversed(self.picks.values()):
            fields = [name.partition(".")[2] for name in names if name.startswith(f"{pick.pick}.")]
            names += [f"{pick.source}.{field}" for field in (*fields, pick.value, *(names_in(pick.show) or ["name"]))]
        places = (self.locate(name) for name in sorted(set(names) - self._spec.slots.keys()))
        return [path for source, path in places if source == call]
