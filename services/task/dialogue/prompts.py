"""Words the question that a task has open, and the buttons under it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from botmux.services.task.flows.steps import wording_of
from botmux.services.task.slots.choices import MAX_LISTED
from botmux.services.task.slots.slot import Slot

if TYPE_CHECKING:
    from botmux.services.task.dialogue.flow import Flow


def question_of(flow: "Flow") -> str:
    frame = flow.frame
    if frame.offered_person:
        return flow.saying("offer_person")
    if frame.stage == "slot":
        return _slot_question(flow, flow.task.slots[frame.asked])
    if frame.stage in ("confirm", "offer"):
        if wording := wording_of(flow.task.graph.nodes[frame.step].step):
            return flow.render(wording)
        return _summary(flow) if frame.stage == "confirm" else flow.saying("offer_person")
    call = flow.task.graph.calls.get(frame.step)
    # After a write, "that didn't go through" would seem to be about the write.
    failed = "lookup_failed" if frame.acted and call and not call.writes else "failed"
    retry = "unknown" if flow.unsettled else failed
    return flow.saying({"change": "what_to_change", "resume": "resume", "retry": retry}[frame.stage])


def _slot_question(flow: "Flow", slot: Slot) -> str:
    frame = flow.frame
    if value := frame.proposed.get(slot.name):
        return flow.saying("propose", slot, value=slot.show_in_full(value, frame.language))
    lines = [flow.render(slot.spec.ask) if slot.spec.ask else flow.saying("ask", slot)]
    if options := frame.options.get(slot.name):
        lines += [f"{number}. {label}" for number, label in enumerate(frame.listed, 1)]
        lines += [flow.saying("more")] * (len(options) > MAX_LISTED)
    return "\n".join(lines)


def _summary(flow: "Flow") -> str:
    language, slots = flow.frame.language, flow.task.slots
    colon = "：" if language == "zh" else ": "
    lines = [
        f"- {slots[name].label(language)}{colon}{slots[name].show_in_full(value, language)}"
        for name, value in flow.scope().reached().items()
        if not slots[name].spec.from_client
    ]
    return flow.saying("confirm", slots="\n".join(lines)).replace("\n\n", "\n")


def buttons_for(flow: "Flow") -> Sequence[str]:
    frame = flow.frame
    slot = flow.task.slots[frame.asked] if frame.stage == "slot" and not frame.offered_person else None
    if slot and slot.name in frame.options:
        return [*frame.listed, flow.saying("none_suits")]
    if slot and slot.type != "yes_no" and slot.name not in frame.proposed:
        return slot.choices.values if slot.choices and len(slot.choices.values) <= MAX_LISTED else ()
    return () if frame.stage == "change" else ("是", "否") if frame.language == "zh" else ("Yes", "No")
