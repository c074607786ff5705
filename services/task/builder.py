"""Reads tasks.yaml, and builds the task bot's part of a release."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from random import Random
from typing import ClassVar

from botmux.building.context import BuildContext, Content
from botmux.content.files.folder import BotFolder
from botmux.content.files.yaml_files import YAML_SUFFIXES, YamlFile, read_yaml
from botmux.content.settings.bot import Settings
from botmux.content.wordings.items import Item
from botmux.errors import ContentError
from botmux.messages import tr
from botmux.runtime.bots import MAX_DESCRIBED
from botmux.runtime.release.files import write_json
from botmux.services.task.building.checks import TaskCheck
from botmux.services.task.building.examples import Utterance
from botmux.services.task.building.gotos import check_gotos
from botmux.services.task.building.records import graph_choices, record, title_of, with_other_choices
from botmux.services.task.flows.steps import all_steps
from botmux.services.task.spec import TasksFile, TaskSpec

_SHOWN_EXAMPLES = 4


@dataclass(frozen=True)
class TaskContent(Content):
    file: YamlFile[TasksFile]
    # Of the tasks that a user can start. Only a `goto` leads to the others.
    examples: dict[str, list[Utterance]]

    def texts(self) -> Iterable[str]:
        yield from (example.text for example in _in_turn(self.examples.values()))
        for slot in (slot for task in self.file.value.tasks.values() for slot in task.slots.values()):
            yield from chain(slot.values, *slot.values.values(), slot.aliases, (slot.label or {}).values())

    def items(self) -> Iterator[Item]:
        for name, own in self.examples.items():
            title, asked = " / ".join(title_of(name, self.file.value.tasks[name], own).values()), [e.text for e in own]
            yield Item("task", name, title, "; ".join(asked[:_SHOWN_EXAMPLES]), name, asked)

    def _with_graph(self, name: str, context: BuildContext) -> TaskSpec:
        task = self.file.value.tasks[name]
        slots = dict(task.slots)
        for key, slot in task.slots.items():
            if slot.from_graph:
                if not (choices := graph_choices(slot.from_graph, context.names())):
                    place = self.file.place("tasks", name, "slots", key, "from_graph")
                    raise ContentError(
                        place, tr("{name}.slots.{key}: the knowledge graph has no such entities.", name=name, key=key)
                    )
                slots[key] = slot.model_copy(update={"values": choices | slot.values})
        return task.model_copy(update={"slots": slots})

    def build(self, context: BuildContext) -> list[str]:
        # Imported here, so that reading tasks.yaml does not load the trainers.
        from botmux.services.task.building.recognition import train_recognition
        from botmux.services.task.building.resources import write_resources
        from botmux.services.task.building.tagger import train_tagger

        specs, seed = {name: self._with_graph(name, context) for name in self.file.value.tasks}, context.settings.seed
        random = Random(seed)
        varied = {name: own + with_other_choices(specs[name], own, random) for name, own in self.examples.items()}
        report = [
            tr(
                "{count:,} {count:task|tasks} from {examples:,} {examples:example|examples}",
                count=len(specs),
                examples=sum(map(len, self.examples.values())),
            )
        ]
        resources = write_resources(varied, context.settings.languages, context.encoder, context.out / "knowledge")
        report += train_recognition(self.examples, resources, context)
        tagged = any(example.values for own in varied.values() for example in own)
        if tagged:
            context.progress(tr("training the slot tagger"))
            report.append(train_tagger(varied, resources, context.out / "tagger", seed))
        # The classifier knows a task by its place, so those with examples come first.
        records = [
            record(name, specs[name], self.examples.get(name, ())).model_dump(exclude_defaults=True)
            for name in {**self.examples, **specs}
        ]
        write_json(context.out / "tasks.json", {"tagged": tagged, "tasks": records})
        write_json(context.out / "examples.json", [e.text for e in islice(_in_turn(varied.values()), MAX_DESCRIBED)])
        return report


class _GraphTaskContent(TaskContent):
    uses_names: ClassVar[bool] = True


def _in_turn(groups: Iterable[list[Utterance]]) -> Iterable[Utterance]:
    """Round-robin over the tasks, so that any prefix is a fair sample."""
    return filter(None, chain.from_iterable(zip_longest(*groups)))


def read(folder: BotFolder, settings: Settings) -> Content | None:
    path = folder.find_one("tasks", YAML_SUFFIXES)
    if path is None:
        return None
    file = read_yaml(folder, path, TasksFile)
    tasks = file.value.tasks
    if not tasks:
        folder.warn(tr("{file} has no tasks.", file=folder.name_of(path)))
        return None
    examples = {name: own for name in tasks if (own := TaskCheck(file, name, settings.task.day_first).examples())}
    check_gotos(file)
    for name, task in tasks.items():
        if not settings.router.can_hand_off and any(step == "handoff" for _, step in all_steps(task.steps)):
            folder.warn(
                tr("{name} has a `handoff` step, but bot.yaml has no router.handoff or router.inbox.", name=name)
            )
    uses_graph = any(slot.from_graph for task in tasks.values() for slot in task.slots.values())
    return (_GraphTaskContent if uses_graph else TaskContent)(file, examples)
