"""Breaks a bot folder's content into items that can be compared."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter

from botmux.admin.publishing.comparison import ContentItem
from botmux.building.build import FolderContent
from botmux.building.entries import EntryContent
from botmux.content.editing.entries import question_key
from botmux.runtime.bots import BUILT_IN
from botmux.services.kg.builder import GraphContent
from botmux.services.reader.builder import Documents
from botmux.services.task.builder import TaskContent


def _flattened(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping) and value:
        for key, inner in value.items():
            yield from _flattened(inner, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list) and value:
        for inner in value:
            yield from _flattened(inner, path)
    elif path:
        yield path, str(value)


def _entries(content: EntryContent) -> Iterator[ContentItem]:
    """With the live edits, since a file that was exported with them decides what becomes of them."""
    for entry in content.sheet.entries.values():
        first, *others = (f"Q: {question}" for question in entry.questions)
        limits = {"Only for": entry.only_for, "From": entry.valid_from, "Until": entry.valid_until}
        lines = (
            *(first, *(f"A: {answer}" for answer in entry.answers), *others),
            *(f"Follow-up: {follow_up}" for follow_up in entry.follow_ups),
            *(f"{name}: {value}" for name, value in limits.items() if value),
            *(["Urgent"] if entry.urgent else []),
        )
        yield ContentItem(entry.id, entry.questions[0], lines, len(entry.questions), question_key(entry.questions[0]))


def _attributes(content: GraphContent) -> Iterator[ContentItem]:
    facts = content.facts
    for (subject, relation), rows in groupby(facts.triples.tolist(), lambda row: (row[0], row[1])):
        label, values = f"{facts.names[subject]} · {facts.relations[relation]}", [facts.names[row[2]] for row in rows]
        yield ContentItem(label, label, tuple(values), len(values))


def _tasks(content: TaskContent) -> Iterator[ContentItem]:
    for name, task in content.file.value.tasks.items():
        lines = tuple(map(": ".join, _flattened(task.model_dump(mode="json", exclude_defaults=True))))
        yield ContentItem(name, name, lines, len(task.examples))


def _documents(content: Documents) -> Iterator[ContentItem]:
    for file, group in groupby(content.passages, lambda passage: passage.file):
        passages = list(group)
        yield ContentItem(file, file, tuple(line for p in passages for line in (*p.headings, *p.quotes)), len(passages))


def differing_kinds(before: FolderContent | None, after: FolderContent) -> list[str]:
    """A bot whose files and settings stay need not be compared, however large it is."""

    def inputs(reading: FolderContent | None, bot: str) -> object:
        return (reading.settings, reading.sources[bot].files) if reading and bot in reading.sources else None

    return [*(bot for bot in BUILT_IN if inputs(before, bot) != inputs(after, bot)), "out_of_scope", "settings"]


def items_of(kind: str, reading: FolderContent) -> Iterator[ContentItem]:
    if kind == "settings":
        pairs = sorted(_flattened(reading.settings.model_dump(mode="json", exclude_defaults=True)))
        return (
            ContentItem(path, path, tuple(pair[1] for pair in same)) for path, same in groupby(pairs, itemgetter(0))
        )
    if kind == "out_of_scope":
        return (ContentItem(line, line, (line,)) for line in dict.fromkeys(reading.out_of_scope))
    content = reading.sources[kind].content if kind in reading.sources else None
    match content:
        case EntryContent():
            return _entries(content)
        case GraphContent():
            return _attributes(content)
        case TaskContent():
            return _tasks(content)
        case Documents():
            return _documents(content)
    return iter(())
