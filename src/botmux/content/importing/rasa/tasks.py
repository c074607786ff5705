"""Turns forms, and intents that run a custom action or repeat a value, into tasks."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import quote

from botmux.content.importing.draft import has_words
from botmux.content.importing.rasa.dialogues import Dialogues
from botmux.content.importing.rasa.examples import EntityAnnotation
from botmux.content.importing.rasa.files import Mapping
from botmux.content.importing.rasa.project import Project
from botmux.content.importing.rasa.responses import Reply, Responses
from botmux.content.importing.rasa.slots import SlotTypes, fills, mappings_of
from botmux.content.importing.report import Report
from botmux.language.detection import languages_of
from botmux.messages import tr

_ASK = {"en": "What is the {}?", "zh": "请问{}是什么？"}
_CONFIRMS = re.compile("confirm|确认", re.IGNORECASE)
_RESUMES = re.compile("continue|继续", re.IGNORECASE)

Task = dict[str, Any]


def _key(slot: str) -> str:
    return re.sub(r"[^\w\-]|^-", "_", slot)


def _slot_of(slots: dict[str, list[Mapping]], intent: str, mention: EntityAnnotation) -> str:
    """The slot that the entity fills. As in Rasa, an entity that two slots would take fills neither."""
    takers = [name for name, own in slots.items() if any(fills(m, mention) and m.holds_for(intent) for m in own)]
    return _key(takers[0]) if len(takers) == 1 else ""


class Tasks:
    def __init__(self, project: Project, dialogues: Dialogues, responses: Responses, report: Report, url: str) -> None:
        self._project, self._dialogues, self._responses, self._report = project, dialogues, responses, report
        self._url = url.rstrip("/")
        self.types = SlotTypes(project, report)
        # The custom actions that a webhook now stands for.
        self.replaced: set[str] = set()
        self._language = languages_of(e.text for examples in project.intents.values() for e in examples)[0]

    def is_custom(self, action: str) -> bool:
        return not (action in self._responses or action.startswith("utter_") or action in self._dialogues.forms)

    def of_form(self, form: str, intents: Sequence[str]) -> dict[str, Task]:
        """One task, or one for each intent where a slot's value depends on which of them started the form."""
        slots = {name: mappings_of(self._project, name, form) for name in self._project.forms.get(form, ())}
        if not slots:
            self._report.to_do(
                tr("The domain lists no slots for these forms. Add those that their code asks for."), form
            )
        ending = self._dialogues.after_form(form)
        actions = ending.actions if ending else []
        if ending and ending.varies:
            self._report.lost(tr("Other endings of these forms, which depend on the conversation."), form)
        split = len(intents) > 1 and any(m.type == "from_trigger_intent" for own in slots.values() for m in own)
        groups = {f"{form}_{intent}": [intent] for intent in intents} if split else {form: list(intents)}
        return {name: self._task(name, group, form, slots, list(slots), actions) for name, group in groups.items()}

    def of_intent(self, intent: str, actions: Sequence[str]) -> Task | None:
        """None if its responses name a slot that neither its examples nor an action would fill."""
        mentions = dict.fromkeys(m for example in self._project.intents[intent] for m in example.mentions)
        names = dict.fromkeys((*self._project.slots, *(mention.entity for mention in mentions)))
        every = {name: mappings_of(self._project, name, "") for name in names if name}
        taken = {_slot_of(every, intent, mention) for mention in mentions}
        slots = {name: own for name, own in every.items() if _key(name) in taken}
        needed = self._responses.slots_in(actions)
        if not any(map(self.is_custom, actions)) and not (needed and self._responses.reply(actions, slots)):
            return None
        return self._task(intent, [intent], "", slots, needed, actions)

    def _task(
        self,
        name: str,
        intents: list[str],
        form: str,
        slots: dict[str, list[Mapping]],
        required: Sequence[str],
        actions: Sequence[str],
    ) -> Task:
        specs, confirm = {}, None
        # Forms ask "is that right?" and "shall I go on?" through slots. A task asks both by itself.
        steering = [slot for slot in required if slot in slots and self.types.is_yes_or_no(slot, slots[slot])]
        confirming = [slot for slot in steering if slot == required[-1] and _CONFIRMS.search(slot)]
        resuming = [slot for slot in steering if slot == required[0] and _RESUMES.search(slot)]
        known = [slot for slot in slots if slot not in (*confirming, *resuming)]
        for slot in slots:
            if slot in confirming:
                self._report.changed(tr("These slots are now the task's confirmation."), f"{name}: {slot}")
                question = self._question(slot, form, known)
                confirm = question and self._responses.wording(question, slot)
            elif slot in resuming:
                self._report.changed(
                    tr("These slots are gone, as botmux asks itself whether to go on."), f"{name}: {slot}"
                )
            else:
                specs[slot] = self._slot(slot, slots[slot], form, known, slot in required, intents)
        kept = {slot: slots[slot] for slot in specs}
        examples = (
            example.marked(partial(_slot_of, kept, intent))
            for intent in intents
            for example in self._project.intents[intent]
            if has_words(example.text)
        )
        task = {
            "examples": list(dict.fromkeys(examples)),
            "slots": {_key(slot): spec for slot, spec in specs.items()},
            "confirm": confirm,
            **self._ending(name, actions, list(specs)),
        }
        return {key: value for key, value in task.items() if value}

    def _question(self, slot: str, form: str, known: list[str]) -> Reply | None:
        asks = (f"utter_ask_{form}_{slot}", f"utter_ask_{form}__{slot}", f"utter_ask_{slot}")
        return self._responses.reply([ask for ask in asks if ask in self._responses][:1], known)

    def _slot(
        self, name: str, mappings: list[Mapping], form: str, known: list[str], required: bool, intents: list[str]
    ) -> dict[str, Any]:
        question = self._question(name, form, known) if required else None
        spec = self.types.spec(name, mappings, *((question.variants[0], question.buttons) if question else ("", ())))
        preset = [m.value for m in mappings if m.type == "from_trigger_intent" and all(map(m.holds_for, intents))]
        if preset:
            return spec | {"default": str(preset[0])}
        if question:
            spec["ask"] = self._responses.wording(question, name)
        elif required:
            spec["ask"] = _ASK[self._language].format(name.replace("_", " "))
            self._report.to_do(tr("Word the question of these slots. No response could serve as it."), name)
        if required and (invalid := self._responses.reply([f"utter_wrong_{name}"], known)):
            spec["invalid"] = self._responses.wording(invalid, f"utter_wrong_{name}")
        return spec

    def _ending(self, name: str, actions: Sequence[str], slots: list[str]) -> Task:
        for form in filter(self._dialogues.forms.__contains__, actions):
            self._report.lost(tr("Forms that follow another form. Add their slots to the task."), f"{name}: {form}")
        custom = list(filter(self.is_custom, actions))
        said = [action for action in actions if action in self._responses]
        reply = self._responses.reply(said, [*slots, *self._responses.slots_in(said)] if custom else slots)
        if reply and reply.buttons:
            self._report.lost(tr("Buttons at the end of a task."), name)
        if reply and not custom:
            return {"reply": self._responses.wording(reply, name)}
        self.replaced.update(custom)
        url = f"{self._url}/{quote(name, safe='')}"
        remark = tr(
            "Write a webhook for each of these tasks, in place of its custom actions, and put its address in"
            " tasks.yaml. Until then the bot says that the request did not go through."
        )
        self._report.to_do(remark, f"{name}: {', '.join(custom) or tr('no single ending was found')}")
        return {"action": {"url": url}, "reply": self._responses.wording(reply, name) if reply else "{text}"}
