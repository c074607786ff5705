"""Works out from rules and stories what Rasa does after each intent, and at the end of each form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import takewhile

from botmux.content.importing.rasa.files import NULLS, Step, Story
from botmux.content.importing.rasa.project import Project
from botmux.content.importing.report import Report
from botmux.messages import tr

# Actions that only manage Rasa's state. botmux needs none, and empties a task's slots when it ends.
_HOUSEKEEPING = re.compile(
    r"action_(?:listen|restart|session_start|deactivate_(?:loop|form)|back|revert_fallback_events|unlikely_intent"
    r"|extract_slots|(?:reset|clear)_(?:\w+_)?slots?|slots?_reset)"
)


class Generality(IntEnum):
    """How well a story's turn generalises to its intent in any context. The lowest is the most general."""

    RULE = 0
    OPENING = 1
    WITH_ENTITIES = 2
    MID_STORY = 3
    CONDITIONAL = 4


@dataclass(frozen=True)
class _StoryTurn:
    generality: Generality
    actions: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Reaction:
    """What follows an intent. `actions` is empty if the most general turns disagree."""

    actions: list[str]
    generality: Generality
    # Whether some rule or story does something else.
    varies: bool


def _loop(step: Step) -> str:
    return "" if step.active_loop is None or step.active_loop in NULLS else step.active_loop


def _reaction(turns: Sequence[_StoryTurn]) -> Reaction | None:
    turns = [turn for turn in turns if turn.actions]
    if not turns:
        return None
    best = min(turn.generality for turn in turns)
    side_by_side = zip(*(turn.actions for turn in turns if turn.generality == best), strict=False)
    agreed = [step[0] for step in takewhile(lambda step: len(set(step)) == 1, side_by_side)]
    return Reaction(agreed, best, any(turn.actions != agreed for turn in turns))


class Dialogues:
    def __init__(self, project: Project, report: Report) -> None:
        self._report = report
        self._after_intent: dict[str, list[_StoryTurn]] = {}
        self._after_form: dict[str, list[_StoryTurn]] = {}
        stories = (*project.rules, *project.stories)
        self.forms = {*project.forms, *(_loop(step) for story in stories for step in story.steps)} - {""}
        for story in project.rules:
            self._read(story, Generality.RULE)
        for story in project.stories:
            self._read(story, Generality.OPENING)

    def after_intent(self, intent: str) -> Reaction | None:
        """The actions end with a form if they start one."""
        return _reaction(self._after_intent.get(intent, ()))

    def after_form(self, form: str) -> Reaction | None:
        return _reaction(self._after_form.get(form, ()))

    def _read(self, story: Story, first: Generality) -> None:
        loop = next(filter(None, map(_loop, story.condition)), "")
        guarded = any(step.slot_was_set for step in story.condition)
        generality = Generality.CONDITIONAL if guarded else first
        later = Generality.CONDITIONAL if first == Generality.RULE else Generality.MID_STORY
        actions: list[str] = []
        last = ""
        for step, following in zip(story.steps, [*story.steps[1:], Step()], strict=False):
            if step.bot or (step.user and not step.intent):
                self._report.lost(tr("End-to-end steps, which have a text and no name."), story.story or story.rule)
            if said := [option for option in (step, *step.either) if option.intent or option.user]:
                actions, last = [], ""
                for option in said:
                    narrowed = Generality.WITH_ENTITIES if option.entities or following.slot_was_set else generality
                    turn = _StoryTurn(Generality.CONDITIONAL if loop else max(generality, narrowed), actions)
                    self._after_intent.setdefault(option.intent, []).append(turn)
            elif step.action:
                last = step.action
                if not _HOUSEKEEPING.fullmatch(last):
                    actions.append(last)
                if last in self.forms:
                    actions = []
            elif step.active_loop is not None or step == Step():  # `active_loop:` with no value reads as empty.
                loop = _loop(step)
                if not loop and last in self.forms:
                    actions = []
                    self._after_form.setdefault(last, []).append(_StoryTurn(first, actions))
            elif step.slot_was_set and generality == first:
                # A story that begins with a slot tells what happens only while it is set.
                generality = Generality.CONDITIONAL
            generality = max(generality, later) if step.active_loop is None else generality
