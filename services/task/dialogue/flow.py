"""Moves a task forward: takes values, asks for what is missing, confirms, acts, and goes back to what was open."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from botmux.content.settings.base import Wording, worded
from botmux.content.settings.bot import Settings
from botmux.content.settings.task import TaskSettings
from botmux.language.values.found import Calendar, Found
from botmux.services.task.dialogue.progress import progress_of, waiting_progress
from botmux.services.task.dialogue.prompts import buttons_for, question_of
from botmux.services.task.dialogue.state import MAX_OPEN, Frame, Stage, State
from botmux.services.task.dialogue.templates import fill, placeholders
from botmux.services.task.flows.options import options_of
from botmux.services.task.flows.responses import UnreadableError
from botmux.services.task.flows.scope import Scope
from botmux.services.task.flows.walk import Walk
from botmux.services.task.slots.choices import MAX_LISTED
from botmux.services.task.slots.slot import DOUBTS, Problem, Slot
from botmux.services.task.task import Task
from botmux.v1 import answer_pb2 as pb
from botmux.v1.bot_pb2 import ProposeResponse


@dataclass
class Flow:
    """One turn's changes to a session's state. Its methods that return a proposal end the turn."""

    tasks: Mapping[str, Task]
    bot_settings: Settings
    state: State
    calendar: Calendar
    known: Mapping[str, str]
    # What to say before the next question.
    notes: list[str] = field(default_factory=list)
    # The tasks that have led on to another in this turn.
    left: list[str] = field(default_factory=list)
    # As in ProposeRequest.
    can_hand_off: bool | None = None
    # For staff: what a response lacked.
    fault: str = ""
    # Each open task with its picks as slots, made once.
    _with_options: dict[str, Task] = field(default_factory=dict)

    @property
    def settings(self) -> TaskSettings:
        return self.bot_settings.task

    @property
    def frame(self) -> Frame:
        return self.state.frames[-1]

    @property
    def task(self) -> Task:
        name = self.frame.task
        if not self.frame.options:
            return self.tasks[name]
        if name not in self._with_options:
            self._with_options[name] = self.tasks[name].with_options(self.frame.options)
        return self._with_options[name]

    def set_options(self, pick: str, options: dict[str, Any]) -> None:
        self.frame.options[pick] = options
        self._with_options.clear()

    @property
    def unsettled(self) -> bool:
        """Whether this task's action may already have run."""
        return self.frame.seal in self.state.unsettled

    @property
    def stop_reply(self) -> str:
        """The name of the reply that tells a user who stops what has been done."""
        return "left_unknown" if self.unsettled else "stopped_after_write" if self.frame.acted else "stopped"

    def offers_person(self, failures: int) -> bool:
        return self.bot_settings.task_offers_person(failures, self.can_hand_off)

    def saying(self, name: str, slot: Slot | None = None, **values: str) -> str:
        language = self.frame.language
        own = {"task": self.task.title(language), "slot": slot.label(language) if slot else ""}
        return fill(worded(getattr(self.settings.replies, name), language), own | values)

    def note(self, name: str, slot: Slot | None = None, **values: str) -> None:
        self.notes.append(self.saying(name, slot, **values))

    def scope(self) -> Scope:
        return Scope(self.task, self.frame, self.values())

    def render(self, wording: Wording) -> str:
        template, scope = worded(wording, self.frame.language), self.scope()
        return fill(template, {name: scope.shown(name) for name in placeholders(template)})

    def _survey(self) -> tuple[dict[str, str], list[Slot]]:
        """The effective slot values, and the slots whose conditions hold."""
        values: dict[str, str] = {}
        active, slots = [], self.task.slots
        for name, slot in slots.items():
            spec = slot.spec
            when = spec.when.items()
            if name in self.frame.options and name not in self.frame.reached:
                continue
            if not when or all(slots[other].meets(values.get(other, ""), c, self.calendar) for other, c in when):
                active.append(slot)
                value = self._known(name) or self.frame.values.get(name)
                if not value and spec.default and not spec.ask:
                    value = slot.parse(spec.default, self.calendar)
                if value:
                    values[name] = value
        return values, active

    def values(self) -> dict[str, str]:
        return self._survey()[0]

    def missing(self) -> list[Slot]:
        values, active = self._survey()
        return [slot for slot in active if slot.name not in values]

    def _known(self, name: str) -> str:
        return self.known.get(name, "") if name in self.task.spec.slots else ""

    def lock_on(self, slot: Slot) -> str:
        """The name of the reply that says why the user cannot change the slot. Empty if they can."""
        if self._known(slot.name) or slot.spec.from_client:
            return "locked"
        return "already_sent" if slot.name in self.frame.locked else ""

    def open(self, task: Task, language: str) -> None:
        """Starts the task, or returns to it if it is open."""
        frames = self.state.frames
        waiting = next((f for f in frames if f.task == task.name and f.seal not in self.state.unsettled), None)
        frames[:] = [*(f for f in frames if f.task != task.name), waiting or Frame(task.name, "")]
        self.speak(language)
        if len(frames) > MAX_OPEN:
            self.note("dropped", dropped=self.tasks[frames.pop(0).task].title(self.frame.language))

    def speak(self, language: str) -> None:
        """Changes the task's language, and the labels of its lists with it."""
        frame, before = self.frame, self.frame.language
        frame.language = self.task.language_for(language)
        for name, old in list(frame.options.items()) if frame.language != before else ():
            with suppress(UnreadableError):
                new = options_of(self.task.graph.picks[name], self.scope(), self.calendar)
                if list(new.values()) == list(old.values()):
                    labels = dict(zip(old, new, strict=True))
                    self.set_options(name, new)
                    frame.listed = [labels.get(label, label) for label in frame.listed]
                    if name in frame.values:
                        frame.values[name] = labels.get(frame.values[name], "")

    def start_over(self) -> None:
        self.state.frames[-1] = Frame(self.frame.task, self.frame.language, acted=self.frame.acted)

    def _problem(self, slot: Slot, value: str) -> Problem | None:
        spec, slots = slot.spec, self.task.slots
        linked = {name: self.values().get(name, "") for name in (spec.min, spec.max) if name in slots}
        return slot.check(value, linked, self.calendar)

    def explain(self, slot: Slot, problem: Problem) -> None:
        language = self.frame.language
        if slot.name in self.frame.options:
            self.note("pick_one")
            return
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
        # A pick's question lists them anyway.
        if slot.choices and len(slot.choices.values) <= MAX_LISTED and slot.name not in self.frame.options:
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
            if lock := self.lock_on(slot):
                if value != self.values().get(name):
                    self.note(lock, slot)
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
            if name in given and name not in self.frame.locked and (problem := self._problem(slot, given[name])):
                del given[name]
                self.explain(slot, problem)

    def advance(self, refused: Sequence[Slot] = (), agreed: bool = False, declined: bool = False) -> ProposeResponse:
        """Takes the next step. A yes or a no counts only if what it answers, `frame.seal`, is unchanged."""
        frame = self.frame
        self._drop_stale_values()
        if slot := next((slot for slot in self.missing() if slot.spec.from_client), None):
            return self.finish(self.saying("needs_client", slot))
        values, active = self._survey() if frame.proposed or refused else ({}, [])
        # A default must not stand in for the value that was just refused.
        if slot := next((slot for slot in refused if slot.name in values and slot.name not in frame.values), None):
            return self.ask("slot", slot.name)
        frame.proposed = {slot.name: frame.proposed[slot.name] for slot in active if slot.name in frame.proposed}
        if frame.proposed:
            return self.ask("slot", next(iter(frame.proposed)))
        return Walk(self, refused, "yes" if agreed else "no" if declined else "").run()

    def failed(self) -> ProposeResponse:
        """After a call: offers a retry or, after too many failures, a person. Either way the failure is reported."""
        frame = self.frame
        frame.failures += 1
        if self.offers_person(frame.failures):
            self.note("still_unknown" if self.unsettled else "still_failing")
            frame.offered_person = True
        return self.ask("retry")

    def reject(self, name: str, message: str) -> ProposeResponse:
        """The backend refuses a slot's value, which is then asked for again, or the whole request."""
        frame, slot = self.frame, self.task.slots.get(name)
        if not slot or self.lock_on(slot):
            return self.finish(message or self.saying("refused"))
        if message:
            self.notes.append(message)
        else:
            self.explain(slot, Problem("invalid"))
        frame.values.pop(name, None)
        frame.seal = frame.key = ""
        frame.rejections += 1
        frame.offered_person = self.offers_person(frame.rejections)
        if name not in frame.options or frame.offered_person:
            return self.ask("slot", name)
        # The list is out of date, so it is fetched again.
        frame.fetched.pop(self.task.graph.call_of(name), None)
        return self.advance()

    def hand_off(self, stage: Stage | None = None) -> ProposeResponse:
        """The task stays open, so that the person gets its slots."""
        replies, language = self.bot_settings.replies, self.frame.language
        if not self.bot_settings.router.hands_off(self.can_hand_off):
            return self.finish(worded(replies.no_person, language))
        proposal = self.ask(stage)
        proposal.outcome, proposal.text = pb.OUTCOME_HANDOFF, self._text(worded(replies.handoff, language))
        del proposal.suggestions[:]
        return proposal

    def ask(self, stage: Stage | None = None, slot: str = "") -> ProposeResponse:
        """Asks the question of a new stage, or the open one again."""
        frame = self.frame
        if stage:
            frame.stage, frame.asked = stage, slot
        if slot in frame.options:
            frame.listed = list(frame.options[slot])[:MAX_LISTED]
        frame.after_aside = bool(self.notes) and not stage
        question = question_of(self)
        proposal = self._proposal(question, waiting_progress(frame))
        proposal.outcome, proposal.awaiting = pb.OUTCOME_PROMPTED, question
        proposal.state = self.state.dump()
        proposal.suggestions.extend(buttons_for(self))
        return proposal

    def finish(self, text: str, result: pb.TaskResult.ValueType = pb.TASK_RESULT_FAILED) -> ProposeResponse:
        """Closes the task, and turns to the one that it interrupted."""
        proposal = self._proposal(text, progress_of(self.frame, result))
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

    def _text(self, last: str) -> str:
        return ("" if self.frame.language == "zh" else " ").join(filter(None, (*self.notes, last)))

    def _proposal(self, last: str, progress: pb.TaskProgress) -> ProposeResponse:
        text = self._text(last)
        return ProposeResponse(
            outcome=pb.OUTCOME_ANSWERED,
            text=text,
            candidates=[pb.Candidate(bot="task", id=self.frame.task, text=text, confidence=1)],
            slots=self.values(),
            continues=True,
            progress=[*(pb.TaskProgress(task=name, result=pb.TASK_RESULT_FINISHED) for name in self.left), progress],
        )
