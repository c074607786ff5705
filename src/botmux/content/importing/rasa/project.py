"""Finds the files of a Rasa project, and gathers what they hold."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from botmux.content.editing.entries import MAX_QUESTION_CHARACTERS
from botmux.content.files.folder import BotFolder
from botmux.content.files.yaml_files import YAML_SUFFIXES, read_yaml
from botmux.content.importing.rasa.examples import AnnotatedExample
from botmux.content.importing.rasa.files import DomainSlot, Mapping, NluBlock, RasaFile, Story, Variation
from botmux.content.importing.report import Report
from botmux.errors import ContentError
from botmux.messages import tr

_NOT_CONTENT = {"models", "results", "train_test_split", "node_modules", "site-packages"}
# A fault in one of these stops the import. YAML elsewhere may be Helm's or Docker's.
_SURELY_RASA = re.compile(r"(?:data|domains?)/|(?:.*/)?(?:domain|nlu|rules|stories|responses)[^/]*$")

Value = TypeVar("Value")


@dataclass
class Project:
    intents: dict[str, list[AnnotatedExample]] = field(default_factory=dict)
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    lookups: dict[str, list[str]] = field(default_factory=dict)
    regexes: dict[str, list[str]] = field(default_factory=dict)
    rules: list[Story] = field(default_factory=list)
    stories: list[Story] = field(default_factory=list)
    responses: dict[str, list[Variation]] = field(default_factory=dict)
    slots: dict[str, DomainSlot] = field(default_factory=dict)
    # The slots of each form, with the mappings that Rasa 2 keeps there.
    forms: dict[str, dict[str, list[Mapping]]] = field(default_factory=dict)
    actions: list[str] = field(default_factory=list)
    session_minutes: float = 0


def _files(folder: BotFolder, paths: list[Path], report: Report) -> Iterator[tuple[str, RasaFile]]:
    for path in paths:
        name = folder.name_of(path)
        parts, suffix = name.lower().split("/"), path.suffix.lower()
        if _NOT_CONTENT.intersection(parts[:-1]):
            continue
        if suffix in YAML_SUFFIXES and ("tests" in parts or parts[-1].startswith("test_")):
            report.lost(tr("Tests. `botmux eval` has scripted conversations of its own."), name)
        elif suffix in YAML_SUFFIXES:
            try:
                yield name, read_yaml(folder, path, RasaFile).value
            except ContentError as error:
                if _SURELY_RASA.match(name.lower()):
                    raise
                report.lost(tr("YAML files that could not be read as Rasa's."), error)
        elif parts[0] == "data" and parts[-1] != "readme.md":
            report.lost(tr("Training data that is not YAML. Rasa 2 converts it: `rasa data convert`."), name)


def _merge(known: dict[str, Value], more: dict[str, Value], file: str, report: Report) -> None:
    for name, value in more.items():
        if known.setdefault(name, value) != value:
            report.lost(tr("Second definitions of one name. The first was taken."), f"{file}: {name}")


def _add_block(project: Project, block: NluBlock, report: Report) -> None:
    texts = [text.strip() for text in block.examples if text.strip()]
    if block.intent:
        examples = project.intents.setdefault(block.intent, [])
        for text in texts:
            example = None
            with suppress(ValueError):
                example = AnnotatedExample.parse(text) if len(text) <= MAX_QUESTION_CHARACTERS else None
            if example:
                examples.append(example)
            else:
                remark = tr(
                    "Examples with a broken annotation, or of over {limit:,} characters.", limit=MAX_QUESTION_CHARACTERS
                )
                report.lost(remark, f"{block.intent}: {text[:80]}")
    for name, lists in (
        (block.synonym, project.synonyms),
        (block.lookup, project.lookups),
        (block.regex, project.regexes),
    ):
        if name:
            lists.setdefault(name, []).extend(texts)


def read_project(folder: BotFolder, paths: list[Path], report: Report) -> Project:
    project = Project()
    for name, file in _files(folder, paths, report):
        for block in file.nlu:
            _add_block(project, block, report)
        for intent, spec in file.intents.items():
            project.intents.setdefault(intent, [])
            if spec.triggers:
                steps = [{"intent": intent}, {"action": spec.triggers}]
                project.rules.append(Story.model_validate({"rule": intent, "steps": steps}))
        project.rules += file.rules
        project.stories += file.stories
        project.actions += file.actions
        _merge(project.responses, file.responses, name, report)
        _merge(project.slots, file.slots, name, report)
        _merge(project.forms, file.forms, name, report)
        if file.session_config:
            project.session_minutes = file.session_config.session_expiration_time
        for flow in file.flows:
            report.lost(tr("Flows of Rasa Pro. Write each as a task."), flow)
        if not file.model_fields_set:
            report.lost(tr("Other settings, such as those of channels and endpoints."), name)
        if file.language:
            report.lost(tr("The pipeline and policies. botmux chooses its own models."), name)
            if not file.language.lower().startswith(("en", "zh")):
                report.to_do(
                    tr("botmux is made for Chinese and English. Test how it does in this language."), file.language
                )
    return project
