"""Moves a task forward: takes values, asks for what is missing, confirms, acts, and goes back to what was open."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from botmux.content.settings.base import Wording, worded
from botmux.content.settings.task import TaskSettings
from botmux.language.values.found import Calendar, Found
from botmux.services.task.dialogue.state import Frame, Stage, State
from botmux.services.task.dialogue.templates import fill
from botmux.services.task.slots.choices import MAX_LISTED
from botmux.services.task.slots.slot import DOUBTS, Problem, Slot
from botmux.services.task.task import Task
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_PROMPTED, Candidate
from botmux.v1.bot_pb2 import Action, ProposeResponse


@dataclass
class Flow:
    """One turn's changes to a session's state. Its methods that return a proposal end the turn."""

    tasks: Mapping[str, Task]
    settings: TaskSettings
    state: State
    calendar: Calendar
    known: Mapping[str, str]
    # What to say before the next question.
    notes: list[str] = field(default_factory=list)

    @property
    def frame(self) -> Frame:
        return self.state.frames[-1]

    @property
    def task(self) -> Task:
        return self.tasks[self.frame.task]

    @property
    def unsettled(self) -> bool:
        """Whether this task's action may already have run."""
        return self.frame.seal in self.state.unsettled

    def saying(self, name: str, slot: Slot | None = None, **values: str) -> str:
        language = self.frame.language
        own = {"task": self.task.title(language), "slot": slot.label(language) if slot else ""}
        return fill(worded(getattr(self.settings.replies, name), language), own | values)

    def note(self, name: str, slot: Slot | None = None, **values: str) -> None:
        self.notes.append(self.saying(name, slot, **values))

    def render(self, wording: Wording, results: Mapping[str, str] | None = None) -> str:
        language, slots = self.frame.language, self.task.slots
        shown = {name: slots[name].show(value, language) for name, value in self.values().items()}
        return fill(worded(wording, language), {**(results or {}), **shown})

    def _survey(self) -> tuple[dict[str, str], list[Slot]]:
        """The effective slot values, and the slots whose conditions hold."""
        values: dict[str, str] = {}
        active, slots = [], self.task.slots
        for name, slot in slots.items():
            spec = slot.spec
            when = spec.when.items()
            if not when or all(slots[other].meets(values.get(other, ""), c, self.calendar) for other, c in when):
                active.append(slot)
                value = self.known.get(name) or self.frame.values.get(name)
                if not value and spec.default and not spec.ask:
                    value = slot.parse(spec.default, self.calendar)
                if value:
                    values[name] = value
        return values, active

    def values(self) -> dict[str, str]:
        return self._survey()[0]

    def open(self, task: Task, language: str) -> None:
        """Starts the task, or returns to it if it is open."""
        frames = self.state.frames
        waiting = next((f for f in frames if f.task == task.name and f.seal not in self.state.unsettled), None)
        frames[:] = [*(f for f in frames if f.task != task.name), waiting or Frame(task.name, "")]
        self.frame.language = task.language_for(language)

    def _problem(self, slot: Slot, value: str) -> Problem | None:
        spec, slots = slot.spec, self.task.slots
        linked = {name: self.values().get(name, "") for name in (spec.min, spec.max) if name in slots}
        return slot.check(value, linked, self.calendar)

    def explain(self, slot: Slot, problem: Problem) -> None:
        language = self.frame.language
        if slot.spec.invalid and problem.reply not in DOUBTS:
            self.notes.append(self.render(slot.spec.invalid))
            return
        currency = problem.reply == "wrong_currency"
        self.note(
            problem.reply, slot, limit=slot.spec.currency if currency else slot.show_in_full(problem.limit, language)
        )
        if problem.reply == "invalid":
            self.list_choices(slot)

    def list_choices(self, slot: Slot) -> None:
        if slot.choices and len(slot.choices.values) <= MAX_LISTED:
            self.note("choices", choices=("、" if self.frame.language == "zh" else ", ").join(slot.choices.values))

    def take(self, finds: Mapping[str, Found]) -> list[Slot]:
        """Stores or proposes the valid values, and explains the others. Returns the slots whose values were refused."""
        frame, refused, language = self.frame, [], self.frame.language
        # A default counts as the slot's value once the task has asked something.
        before = self.values() if frame.asked or frame.stage != "slot" else dict(frame.values)
        frame.replaced = {
            name: before[name] for name, found in finds.items() if before.get(name, found.value) != found.value
        }
        for name, found in finds.items():
            slot, value = self.task.slots[name], found.value
            if self.known.get(name) or slot.spec.from_client:
                if value != self.known.get(name):
                    self.note("locked", slot)
                continue
            frame.proposed.pop(name, None)
            problem = self._problem(slot, value) if value else Problem(found.problem)
            if problem and found.otherwise and not self._problem(slot, found.otherwise):
                problem, value = None, found.otherwise
            if problem:
                refused.append(slot)
                self.explain(slot, problem)
                if name in before:
                    self.note("kept", slot, value=slot.show_in_full(before[name], language))
            elif found.tentative:
                frame.proposed[name] = value
            else:
                if before.get(name, value) != value:
                    self.note("changed", slot, value=slot.show_in_full(value, language))
                frame.values.pop(name, None)
                frame.values[name] = value
        return refused

    def _drop_stale_values(self) -> None:
        """Validates the values again, since limits can change with the clock, another slot or a new release."""
        given = self.frame.values
        for name, slot in self.task.slots.items():
            if name in given and (problem := self._problem(slot, given[name])):
                del given[name]
                self.explain(slot, problem)

    def advance(self, refused: Sequence[Slot] = (), agreed: bool = False) -> ProposeResponse:
        """Takes the next step. `agreed` counts only if the confirmation digest, `frame.seal`, is unchanged."""
        frame, task = self.frame, self.task
        self._drop_stale_values()
        values, active = self._survey()
        missing = [slot for slot in active if slot.name not in values]
        if slot := next((slot for slot in missing if slot.spec.from_client), None):
            return self.finish(self.saying("needs_client", slot))
        frame.proposed = {slot.name: frame.proposed[slot.name] for slot in active if slot.name in frame.proposed}
        if frame.proposed:
            return self.ask("slot", next(iter(frame.proposed)))
        if slot := next((s for s in (*refused, *missing) if s in missing and (s.spec.ask or s in refused)), None):
            return self.ask("slot", slot.name)
        action = task.spec.action
        if not action and not task.needs_confirming:
            return self.finish(self.reply())
        subject = [task.name, values, action and [action.url, action.read_only]]
        digest = hashlib.sha256(json.dumps(subject, sort_keys=True).encode()).hexdigest()[:32]
        if digest != frame.seal:
            agreed, frame.seal, frame.key = False, digest, self.state.unsettled.get(digest) or uuid.uuid4().hex
        if task.needs_confirming and not agreed:
            return self.ask("confirm")
        return self._act() if action else self.finish(self.reply())

    def reply(self, results: Mapping[str, str] | None = None) -> str:
        return self.render(self.task.spec.reply, results) if self.task.spec.reply else self.saying("done")

    def _act(self) -> ProposeResponse:
        """Proposes the action. The proposal's text and state are the fallback if Commit never returns."""
        frame, spec = self.frame, self.task.spec.action
        assert spec is not None
        payload = {
            "now": self.calendar.now.isoformat(),
            "time_zone": str(self.calendar.now.tzinfo),
            "known": dict(self.known),
            "notes": self.notes,
            "slots": self.values(),
            "was_unsettled": self.unsettled,
        }
        action = Action(name=frame.task, key=frame.key, timeout_seconds=spec.timeout, read_only=spec.read_only)
        action.payload = json.dumps(payload).encode()
        if not spec.read_only:
            self.state.unsettled[frame.seal] = frame.key
        proposal = self.ask("retry")
        proposal.action.CopyFrom(action)
        return proposal

    def question(self) -> str:
        frame, task = self.frame, self.task
        if frame.offered_person:
            return self.saying("offer_person")
        if frame.stage == "slot":
            slot = task.slots[frame.asked]
            if value := frame.proposed.get(slot.name):
                return self.saying("propose", slot, value=slot.show_in_full(value, frame.language))
            return self.render(slot.spec.ask) if slot.spec.ask else self.saying("ask", slot)
        if frame.stage == "confirm":
            return self.render(task.spec.confirm) if task.spec.confirm else self._summary()
        retry = "unknown" if self.unsettled else "failed"
        return self.saying({"change": "what_to_change", "resume": "resume", "retry": retry}[frame.stage])

    def _summary(self) -> str:
        language, slots = self.frame.language, self.task.slots
        colon = "：" if language == "zh" else ": "
        lines = [
            f"- {slots[name].label(language)}{colon}{slots[name].show_in_full(value, language)}"
            for name, value in self.values().items()
            if not slots[name].spec.from_client
        ]
        return self.saying("confirm", slots="\n".join(lines)).replace("\n\n", "\n")

    def ask(self, stage: Stage | None = None, slot: str = "") -> ProposeResponse:
        """Asks the question of a new stage, or the open one again."""
        frame = self.frame
        if stage:
            frame.stage, frame.asked = stage, slot
        question = self.question()
        proposal = self._proposal(question)
        proposal.outcome, proposal.awaiting = OUTCOME_PROMPTED, question
        proposal.state = self.state.dump()
        proposal.suggestions.extend(self._suggestions())
        return proposal

    def _suggestions(self) -> Sequence[str]:
        frame = self.frame
        slot = self.task.slots[frame.asked] if frame.stage == "slot" and not frame.offered_person else None
        if slot and slot.type != "yes_no" and slot.name not in frame.proposed:
            return slot.choices.values if slot.choices and len(slot.choices.values) <= MAX_LISTED else ()
        return () if frame.stage == "change" else ("是", "否") if frame.language == "zh" else ("Yes", "No")

    def finish(self, text: str, keep_slots: bool = True) -> ProposeResponse:
        """Closes the task, and turns to the one that it interrupted."""
        proposal = self._proposal(text)
        if not keep_slots:
            proposal.slots.clear()
        self.state.frames.pop()
        if self.state.frames:
            self.frame.failures, self.frame.offered_person = 0, False
            self.notes = [self.saying("back")] if self.frame.stage == "slot" else []
            # Never resumes at a confirmation, which a double click on "yes" would accept.
            resumed = self.ask() if self.frame.stage == "slot" else self.ask("resume")
            proposal.text += f"\n{resumed.text}"
            proposal.awaiting = resumed.awaiting
            proposal.suggestions.extend(resumed.suggestions)
        proposal.state = self.state.dump()
        return proposal

    def _proposal(self, last: str) -> ProposeResponse:
        text = ("" if self.frame.language == "zh" else " ").join([*self.notes, last])
        return ProposeResponse(
            outcome=OUTCOME_ANSWERED,
            text=text,
            candidates=[Candidate(bot="task", id=self.frame.task, text=text, confidence=1)],
            slots=self.values(),
            continues=True,
        )
