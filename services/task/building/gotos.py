"""Checks how tasks lead to one another: every task can be reached, and none leads back to itself."""

from graphlib import CycleError, TopologicalSorter

from botmux.content.files.yaml_files import YamlFile
from botmux.messages import tr
from botmux.services.task.building.faults import fault
from botmux.services.task.flows.steps import Goto, all_steps
from botmux.services.task.spec import TasksFile

MAX_CHAIN = 32


def check_gotos(file: YamlFile[TasksFile]) -> None:
    tasks = file.value.tasks
    # For each task, those that lead to it, and the step by which they do.
    sources: dict[str, dict[str, tuple[str | int, ...]]] = {name: {} for name in tasks}
    for name, task in tasks.items():
        for position, step in all_steps(task.steps):
            if isinstance(step, Goto):
                sources[step.goto][name] = position
    try:
        order = list(TopologicalSorter(sources).static_order())
    except CycleError as error:
        loop = error.args[1]
        raise fault(
            file, loop[0], tr("this makes a loop: {loop}.", loop=" → ".join(loop)), *sources[loop[1]][loop[0]]
        ) from None
    lengths: dict[str, int] = {}
    for name in order:
        if not sources[name] and not any(text.strip() for text in tasks[name].examples):
            raise fault(file, name, tr("it needs `examples`: a few things that a user would say to ask for it."))
        lengths[name] = 1 + max((lengths[source] for source in sources[name]), default=0)
        if lengths[name] > MAX_CHAIN:
            raise fault(
                file, name, tr("a chain of `goto` that leads here is over the limit of {limit} tasks.", limit=MAX_CHAIN)
            )
