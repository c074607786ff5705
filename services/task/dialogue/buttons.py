"""The buttons under a task's question."""

from collections.abc import Callable, Sequence

from botmux.services.task.dialogue.state import Frame
from botmux.services.task.slots.choices import MAX_LISTED
from botmux.services.task.task import Task


def buttons_for(frame: Frame, task: Task, saying: Callable[[str], str]) -> Sequence[str]:
    slot = task.slots[frame.asked] if frame.stage == "slot" and not frame.offered_person else None
    if slot and slot.name in frame.options:
        return [*frame.listed, saying("none_suits")]
    if slot and slot.type != "yes_no" and slot.name not in frame.proposed:
        return slot.choices.values if slot.choices and len(slot.choices.values) <= MAX_LISTED else ()
    return () if frame.stage == "change" else ("是", "否") if frame.language == "zh" else ("Yes", "No")
