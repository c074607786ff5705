"""Names answers, tasks and their steps for people, in the language of the call."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from botmux.admin.evaluation.kept import Served
from botmux.admin.reports.diagrams import task_records
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.settings.base import worded
from botmux.messages import LANGUAGE, Lazy, tr
from botmux.search.entries.index import in_language
from botmux.services.task.task import TaskRecord
from botmux.v1 import answer_pb2 as pb
from botmux.v1.content_pb2 import Entry

TASK_RESULTS = {
    pb.TASK_RESULT_FINISHED: Lazy("Finished"),
    pb.TASK_RESULT_ABANDONED: Lazy("Abandoned"),
    pb.TASK_RESULT_FAILED: Lazy("Failed"),
    pb.TASK_RESULT_HANDED_OFF: Lazy("Handed off"),
}
_STEPS = {
    "confirm": Lazy("At the confirmation"),
    "change": Lazy("Asked what to change"),
    "offer": Lazy("At an offer"),
    "retry": Lazy("At a call to the backend"),
    "resume": Lazy("Asked whether to go on"),
}


@dataclass(frozen=True)
class Names:
    sheets: Mapping[str, MergedEntries]
    tasks: Mapping[str, TaskRecord]

    @classmethod
    async def of(cls, served: Served) -> "Names":
        release, has_tasks = served.release, "task" in served.release.manifest.parts
        tasks = await asyncio.to_thread(lambda: task_records(release.part("task")) if has_tasks else {})
        return cls(served.sheets, tasks)

    def entry(self, bot: str, answer_id: str) -> Entry | None:
        return self.sheets[bot].entries.get(answer_id) if bot in self.sheets else None

    def answer(self, bot: str, answer_id: str, logged: str | None) -> str:
        """By its present name, or else by the one that it had when it was given."""
        if entry := self.entry(bot, answer_id):
            return in_language(entry.questions, LANGUAGE.get())[0]
        if bot == "task" and answer_id in self.tasks:
            return worded(self.tasks[answer_id].title, LANGUAGE.get())
        if logged:
            return logged
        # These bots' ids are hashes. The graph's are a subject and a relation, and any other is the operator's own.
        is_hash = bot == "reader" or bot in self.sheets or not answer_id
        return tr("An answer whose name was not logged") if is_hash else answer_id.replace("^", "").replace("/", " · ")

    def step(self, task: str, step: str) -> str:
        kind, _, name = step.partition(":")
        if kind != "slot":
            return str(_STEPS[kind]) if kind in _STEPS else tr("At no recorded question")
        slot = self.tasks[task].spec.slots.get(name) if task in self.tasks else None
        if slot and slot.ask and not slot.label:  # Its name is the developer's, and may be in another language.
            return tr("Asked: {question}", question=worded(slot.ask, LANGUAGE.get()))
        label = worded(slot.label, LANGUAGE.get()) if slot and slot.label else name.replace("_", " ")
        return tr("Asked for: {slot}", slot=label)
