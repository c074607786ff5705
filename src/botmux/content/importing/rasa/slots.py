"""Chooses the type of a slot, from all that a Rasa project says about it."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from botmux.content.importing.draft import has_words
from botmux.content.importing.rasa.examples import EntityAnnotation
from botmux.content.importing.rasa.files import Button, DomainSlot, Mapping
from botmux.content.importing.rasa.project import Project
from botmux.content.importing.rasa.responses import payload_entities, payload_intent
from botmux.content.importing.report import Report
from botmux.language.folding import fold
from botmux.messages import tr
from botmux.services.task.slots.codes import Pattern
from botmux.services.task.spec import SlotSpec

# The entities that Duckling and spaCy find without examples.
_BUILT_IN = {
    "amount-of-money": "money",
    "MONEY": "money",
    "number": "number",
    "CARDINAL": "number",
    "duration": "duration",
    "email": "email",
    "phone-number": "phone",
    "DATE": "date",
    "TIME": "time",
}
# Duckling's `time` is a day, an hour or a span. The question tells which is meant.
_MOMENTS = {"date": r"\b(?:date|day)\b|日期|哪一?天|几号", "time": r"\bwhat time\b|几点"}
# A longer lookup table, such as one of surnames, is taken for hints, and not for the complete list of choices.
_MOST_CHOICES = 5000
_YES_AND_NO = ({"true", "false"}, {"yes", "no"})


def mappings_of(project: Project, name: str, form: str) -> list[Mapping]:
    """How a slot is filled while this form is active, or with "" while none is."""
    declared = project.slots.get(name, DomainSlot()).mappings
    if declared is None:
        return project.forms.get(form, {}).get(name) or [Mapping(type="from_entity", entity=name)]
    return [m for m in declared if not m.conditions or any(c.get("active_loop") == form for c in m.conditions)]


def fills(mapping: Mapping, mention: EntityAnnotation) -> bool:
    return mapping.entity == mention.entity and mapping.role in ("", mention.role)


class SlotTypes:
    def __init__(self, project: Project, report: Report) -> None:
        self._project, self._report = project, report
        self._mentions: dict[str, list[EntityAnnotation]] = {}
        mentions = (m for examples in project.intents.values() for example in examples for m in example.mentions)
        for mention in dict.fromkeys(mentions):
            self._mentions.setdefault(mention.entity, []).append(mention)
        self._standard = {fold(word): value for value, words in project.synonyms.items() for word in words}
        self.used_lookups: set[str] = set()
        self.used_regexes: set[str] = set()

    def is_yes_or_no(self, name: str, mappings: Sequence[Mapping]) -> bool:
        values = {str(mapping.value).lower() for mapping in mappings if mapping.type == "from_intent"}
        return self._project.slots.get(name, DomainSlot()).type == "bool" or values in _YES_AND_NO

    def spec(self, name: str, mappings: Sequence[Mapping], question: str, buttons: Sequence[Button]) -> dict[str, Any]:
        """The keys of tasks.yaml that say which values the slot takes."""
        slot = self._project.slots.get(name, DomainSlot())
        entities = list(dict.fromkeys(mapping.entity for mapping in mappings if mapping.entity))
        by_intent = [mapping for mapping in mappings if mapping.type == "from_intent"]
        if any(mapping.type == "custom" for mapping in mappings):
            self._report.to_do(
                tr("Code filled these slots. Now the user does, or the client through known_slots."), name
            )
        if self.is_yes_or_no(name, mappings):
            return {"type": "yes_no"}
        if slot.type == "list":
            self._report.changed(tr("These slots held a list, and now hold one value."), name)
        free = any(mapping.type == "from_text" and not mapping.intent for mapping in mappings)
        offered = self._offered(buttons, [name, *entities], by_intent)
        if slot.values:
            return self._choice(name, slot.values, entities, offered)
        if typed := "number" if slot.type == "float" else self._built_in(name, entities, question):
            return {"type": typed}
        if pattern := self._pattern(entities):
            return {"type": "pattern", "pattern": pattern}
        lookups = [e for e in entities if not free and 0 < len(self._project.lookups.get(e, ())) <= _MOST_CHOICES]
        if lookups or (offered and not (free and entities)) or (by_intent and not free and not entities):
            self.used_lookups.update(lookups)
            self._report.changed(tr("These slots now take only the values that tasks.yaml lists."), name)
            seen = [mention.value for mention in self._of(entities)]
            words = [*(word for entity in lookups for word in self._project.lookups[entity]), *seen]
            fixed = [str(mapping.value) for mapping in mappings if mapping.value]
            values = [*(value for _, value in offered), *fixed, *(self._standard.get(fold(w), w) for w in words)]
            return self._choice(name, values, entities, offered)
        if by_intent or any(fold(m.text) in self._standard or m.value != m.text for m in self._of(entities)):
            self._report.changed(
                tr("These slots hold what the user typed, not a synonym's or an intent's value."), name
            )
        return {"type": "text"}

    def _of(self, entities: Iterable[str]) -> list[EntityAnnotation]:
        return [mention for entity in entities for mention in self._mentions.get(entity, ())]

    def _offered(self, buttons: Sequence[Button], names: list[str], by_intent: list[Mapping]) -> list[tuple[str, str]]:
        """Each button's title, and the value that it sets."""
        offered = []
        for button in buttons:
            given, intent = payload_entities(button), payload_intent(button)
            values = [given[name] for name in names if name in given]
            values += [str(mapping.value) for mapping in by_intent if intent in mapping.intent]
            values += [] if intent else [str(button.payload or button.title)]
            offered += [(button.title, value) for value in values[:1]]
        return offered

    def _built_in(self, name: str, entities: list[str], question: str) -> str:
        if "time" in entities:
            asked = fold(f"{name.replace('_', ' ')} {question}")
            if len(kinds := [kind for kind, cue in _MOMENTS.items() if re.search(cue, asked)]) == 1:
                return kinds[0]
            self._report.to_do(tr("These slots are text. Give each the type date or time if it is only that."), name)
        return next((_BUILT_IN[entity] for entity in entities if entity in _BUILT_IN), "")

    def _pattern(self, entities: list[str]) -> str:
        """Most regexes are only hints to Rasa's classifier. One becomes the slot's pattern if all examples match it."""
        names = [entity for entity in entities if self._project.regexes.get(entity)]
        parts = [
            re.sub(r"^(?:\^|\\b)|(?<!\\)(?:\$|\\b)$", "", p) for name in names for p in self._project.regexes[name]
        ]
        source = "|".join(parts)
        try:
            pattern = Pattern(SlotSpec(pattern=source).pattern)
        except ValueError:
            return ""
        if not source or not all(pattern.spelled(mention.text) for mention in self._of(entities)):
            return ""
        self.used_regexes.update(names)
        return source

    def _choice(
        self, name: str, values: Sequence[str], entities: list[str], offered: list[tuple[str, str]]
    ) -> dict[str, Any]:
        # Each word stands for one value, and a value's own name comes first.
        owners: dict[str, str] = {}
        for value in values:
            if has_words(value):
                owners.setdefault(fold(value), value)
            else:
                self._report.lost(tr("Choices with no letter or digit."), f"{name}: {value}")
        choices: dict[str, list[str]] = {value: [] for value in owners.values()}
        listed = [(word, value) for value, words in self._project.synonyms.items() for word in words]
        for word, value in (*offered, *listed, *((mention.text, mention.value) for mention in self._of(entities))):
            if fold(value) in owners and fold(word) not in owners and has_words(word):
                owners[fold(word)] = owners[fold(value)]
                choices[owners[fold(value)]].append(word)
        if not choices:
            return {"type": "text"}
        return {"type": "choice", "values": [{value: words} if words else value for value, words in choices.items()]}
