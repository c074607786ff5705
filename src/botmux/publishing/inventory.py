"""Reads a bot folder as the build does, into items that can be compared."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from itertools import groupby

from botmux.building.entries import EntryContent
from botmux.content.folder import BotFolder
from botmux.content.out_of_scope import read_out_of_scope
from botmux.publishing.comparison import Item
from botmux.services.kg.builder import GraphContent
from botmux.services.reader.builder import Documents
from botmux.services.task.builder import TaskContent
from botmux.settings.bot import Settings
from botmux.text.folding import fold
from botmux.text.keys import exact_key


def _flattened(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping) and value:
        for key, inner in value.items():
            yield from _flattened(inner, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list) and value:
        for inner in value:
            yield from _flattened(inner, path)
    elif path:
        yield path, str(value)


def _entries(content: EntryContent) -> Iterator[Item]:
    for entry in content.entries:
        questions = list(entry.questions)
        asked = [f"Q: {question}" for question in questions]
        lines = (asked[0], *(f"A: {answer}" for answer in entry.answers), *asked[1:])
        yield Item(entry.id, questions[0], lines, len(questions), exact_key(fold(questions[0])))


def _attributes(content: GraphContent) -> Iterator[Item]:
    facts = content.facts
    for (subject, relation), rows in groupby(facts.triples.tolist(), lambda row: (row[0], row[1])):
        label, values = f"{facts.names[subject]} · {facts.relations[relation]}", [facts.names[row[2]] for row in rows]
        yield Item(label, label, tuple(values), len(values))


def _tasks(content: TaskContent) -> Iterator[Item]:
    for name, task in content.file.value.tasks.items():
        lines = tuple(map(": ".join, _flattened(task.model_dump(mode="json", exclude_defaults=True))))
        yield Item(name, name, lines, len(task.examples))


def _documents(content: Documents) -> Iterator[Item]:
    for file, group in groupby(content.passages, lambda passage: passage.file):
        passages = list(group)
        yield Item(file, file, tuple(line for p in passages for line in (*p.headings, *p.quotes)), len(passages))


def read_items(kind: str, folder: BotFolder, settings: Settings) -> Iterator[Item]:
    """The files are read and checked at once. The items are made only if they are asked for."""
    if kind == "settings":
        found = groupby(sorted(_flattened(settings.model_dump(mode="json", exclude_defaults=True))), lambda p: p[0])
        return (Item(path, path, tuple(value for _, value in pairs)) for path, pairs in found)
    if kind == "out_of_scope":
        return (Item(line, line, (line,)) for line in dict.fromkeys(read_out_of_scope(folder)))
    match content := import_module(f"botmux.services.{kind}.builder").read(folder, settings):
        case EntryContent():
            return _entries(content)
        case GraphContent():
            return _attributes(content)
        case TaskContent():
            return _tasks(content)
        case Documents():
            return _documents(content)
    return iter(())
