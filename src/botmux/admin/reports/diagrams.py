"""Lays out a release's tasks for the console to draw. A call's headers, query and body are left out."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from botmux.content.settings.base import Wording, worded
from botmux.runtime.release.files import read_json
from botmux.services.task.flows.calls import Condition
from botmux.services.task.flows.graph import StepGraph
from botmux.services.task.flows.steps import Ask, Call, Goto, If, Offer, Pick, Step, Steps, kind_of, wording_of
from botmux.services.task.task import TaskRecord
from botmux.v1.console_pb2 import DiagramStep, GetTaskDiagramRequest, GetTaskDiagramResponse, TaskName

_EMPTY: Mapping[bool, Wording] = {True: {"zh": "为空", "en": "is empty"}, False: {"zh": "不为空", "en": "is not empty"}}


def _is_open(steps: list[DiagramStep]) -> bool:
    """Whether the task goes on after these steps."""
    return not (steps and steps[-1].ends)


def _closed(steps: list[DiagramStep]) -> list[DiagramStep]:
    return [*steps, DiagramStep(kind="end", ends=True)] if _is_open(steps) else steps


class _Diagram:
    def __init__(self, record: TaskRecord, records: Mapping[str, TaskRecord], language: str) -> None:
        self._record, self._records, self._language = record, records, language

    def steps(self) -> list[DiagramStep]:
        graph = StepGraph(self._record.spec)
        first = self._questions(name for name in self._record.spec.slots if name not in graph.deferred)
        return _closed(first + self._steps(graph.steps))

    def _text(self, wording: Wording | None) -> str:
        return worded(wording, self._language) if wording else ""

    def _condition(self, name: str, condition: Condition) -> str:
        tests = {"=": " | ".join(condition.values), "≠": " | ".join(condition.excluded)}
        tests |= {"≥": condition.min, "≤": condition.max}
        parts = [f"{sign} {operand}" for sign, operand in tests.items() if operand]
        parts += [] if condition.empty is None else [self._text(_EMPTY[condition.empty])]
        return f"{name} {', '.join(parts)}"

    def _questions(self, names: Iterable[str]) -> list[DiagramStep]:
        steps = []
        for name in names:
            slot = self._record.spec.slots[name]
            if slot.ask or slot.from_client:
                step = DiagramStep(kind="ask" if slot.ask else "client", name=name, text=self._text(slot.ask))
                when = [self._condition(other, Condition(**dict(one))) for other, one in slot.when.items()]
                steps.append(DiagramStep(kind="if", text="\n".join(when), then=[step]) if when else step)
        return steps

    def _steps(self, steps: Steps) -> list[DiagramStep]:
        return [drawn for step in steps for drawn in self._step(step)]

    def _step(self, step: Step) -> list[DiagramStep]:
        drawn = DiagramStep(kind=kind_of(step), text=self._text(wording_of(step)), ends=isinstance(step, Goto | str))
        match step:
            case Ask():
                return self._questions(step.ask)
            case Call():
                call = DiagramStep(kind="write" if step.writes else "read", name=step.call)
                call.text = f"{step.method or 'POST'} {step.url.partition('?')[0]}"
                drawn.kind = "confirm"
                return [drawn, call] if step.writes or step.confirm else [call]
            case Goto():
                drawn.name, drawn.text = step.goto, self._text(self._records[step.goto].title)
            case Pick():
                drawn.name = f"{step.pick} ← {step.source}"
                drawn.otherwise.extend(_closed(self._steps(step.otherwise)))
            case If() | Offer():
                then, otherwise = self._steps(step.then), self._steps(step.otherwise)
                if isinstance(step, If):
                    drawn.text = "\n".join(self._condition(*pair) for pair in step.conditions.items())
                elif not step.then:
                    otherwise = _closed(otherwise)
                drawn.then.extend(then)
                drawn.otherwise.extend(otherwise)
                drawn.ends = not (_is_open(then) or _is_open(otherwise))
        return [drawn]


def task_records(part: Path) -> dict[str, TaskRecord]:
    """`part` is the task bot's folder in a release."""
    stored = (TaskRecord.model_validate(record, extra="ignore") for record in read_json(part / "tasks.json")["tasks"])
    return {record.name: record for record in stored}


def task_diagram(part: Path, request: GetTaskDiagramRequest) -> GetTaskDiagramResponse:
    records = task_records(part)
    record = records.get(request.task) or next(iter(records.values()))
    return GetTaskDiagramResponse(
        tasks=[TaskName(name=name, title=worded(one.title, request.language)) for name, one in records.items()],
        task=record.name,
        steps=_Diagram(record, records, request.language).steps(),
    )
