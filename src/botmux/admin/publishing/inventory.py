"""Breaks a bot folder's content into items that can be compared."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from botmux.admin.publishing.comparison import ContentItem
from botmux.building.entries import EntryContent
from botmux.building.reading import FolderContent, read_folder
from botmux.building.upgrade import content_of
from botmux.content.editing.entries import question_key
from botmux.content.editing.limits import limits_of
from botmux.content.wordings.sheet import LOCK, SHEET, Row
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.bots import BUILT_IN
from botmux.runtime.release.store import ReleaseStore
from botmux.services.kg.builder import GraphContent
from botmux.services.reader.builder import Documents
from botmux.services.task.builder import TaskContent
from botmux.v1.content_pb2 import Edit

# The kinds of content that belong to a bot, beside the one that has its name.
_BOT_OF = {"aliases": "kg", "examples": "kg", "clicks": "reader"}


def read_release(root: Path, release_id: str, edits: Callable[[], Sequence[Edit]]) -> FolderContent | None:
    """The content that a release was built from. None if that is lost, or cannot be read by this version."""
    with suppress(BotmuxError), tempfile.TemporaryDirectory() as scratch:
        release = ReleaseStore(root).named(release_id)
        return read_folder(content_of(root, release, Path(scratch), lambda line: None), edits)
    return None


def _grouped(pairs: Iterable[tuple[str, str]]) -> Iterator[ContentItem]:
    """An item for each label, with its lines in order."""
    groups = defaultdict(list)
    for label, line in pairs:
        groups[label].append(line)
    return (ContentItem(label, label, tuple(lines), len(lines)) for label, lines in groups.items())


def _flattened(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping) and value:
        for key, inner in value.items():
            yield from _flattened(inner, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list) and value:
        for number, inner in enumerate(value, 1):
            yield from _flattened(inner, f"{path}[{number}]" if isinstance(inner, Mapping) else path)
    elif path:
        yield path, str(value)


def _entries(content: EntryContent) -> Iterator[ContentItem]:
    """With the live edits, since a file that was exported with them decides what becomes of them."""
    asked, answered, followed, urgent = tr("Q: "), tr("A: "), tr("Follow-up: "), tr("Urgent")
    not_for, category = tr("Not for: "), tr("Category: ")
    limits = tr("Only for: "), tr("From: "), tr("Until: ")
    for entry in content.sheet.entries.values():
        first, *others = (f"{asked}{question}" for question in entry.questions)
        lines = (
            *(first, *(f"{answered}{answer}" for answer in entry.answers), *sorted(others)),
            *(f"{followed}{follow_up}" for follow_up in entry.follow_ups),
            *(f"{name}{value}" for name, value in zip(limits, limits_of(entry), strict=True) if value),
            *[urgent] * entry.urgent,
            *(f"{not_for}{text}" for text in entry.not_for),
            *[f"{category}{entry.category}"] * bool(entry.category),
            *(f"{name}: {text}" for name, text in sorted(entry.other_columns.items())),
        )
        yield ContentItem(entry.id, entry.questions[0], lines, len(entry.questions), question_key(entry.questions[0]))


def _attributes(content: GraphContent) -> Iterator[ContentItem]:
    facts = content.facts
    for (subject, relation), rows in groupby(facts.triples.tolist(), lambda row: (row[0], row[1])):
        label, values = f"{facts.names[subject]} · {facts.relations[relation]}", [facts.names[row[2]] for row in rows]
        yield ContentItem(label, label, tuple(sorted(values)), len(values))


def _aliases(content: GraphContent) -> Iterator[tuple[str, str]]:
    facts = content.facts
    for names, aliases in ((facts.names, facts.aliases), (facts.relations, facts.relation_aliases)):
        yield from ((names[number], alias) for number, own in aliases.items() for alias in sorted(own))


def _tasks(content: TaskContent) -> Iterator[ContentItem]:
    for name, task in content.file.value.tasks.items():
        lines = tuple(map(": ".join, _flattened(task.model_dump(mode="json", exclude_defaults=True))))
        yield ContentItem(name, name, lines, len(task.examples))


def _sections(content: Documents) -> Iterator[ContentItem]:
    sections = defaultdict(list)
    for passage in content.passages:
        sections[passage.file, " > ".join(dict.fromkeys((passage.title, *passage.headings)))].append(passage)
    for (file, heading), passages in sections.items():
        label = f"{file} · {heading}"
        body = tuple(line for passage in passages for line in (passage.lead, *passage.quotes) if line)
        yield ContentItem(label, label, (heading, *body), len(passages), repr((file, body)))


def _wording(row: Row) -> tuple[str, str]:
    return row.about or row.id, tr("Decline: {wording}", wording=row.wording) if row.decline else row.wording


def _other_files(reading: FolderContent) -> Iterator[tuple[str, str]]:
    """Models, test cases and whatever else no bot reads as content."""
    itemised = {name for source in reading.sources.values() for name in source.files}
    for name, checksum in reading.files.items():
        if name not in itemised and name.lower() not in ("bot.yaml", "bot.yml", "out_of_scope.txt", SHEET, LOCK):
            yield name, f"SHA-256 {checksum[:12]}"


def _items(kind: str, reading: FolderContent) -> Iterable[ContentItem]:
    source = reading.sources.get(_BOT_OF.get(kind, kind))
    match kind, source and source.content:
        case "settings", _:
            return _grouped(_flattened(reading.settings.model_dump(mode="json", exclude_defaults=True)))
        case "out_of_scope", _:
            return _grouped((line, line) for line in dict.fromkeys(reading.out_of_scope))
        case "wordings", _:
            return _grouped(map(_wording, reading.wording_rows))
        case "files", _:
            return _grouped(_other_files(reading))
        case "aliases", GraphContent() as graph:
            return _grouped(_aliases(graph))
        case "examples", GraphContent() as graph:
            return _grouped((example.question, example.answer) for example in graph.examples)
        case "clicks", Documents() as documents:
            clicked = ((click.question, documents.passages[at]) for click in documents.clicks for at in click.passages)
            return _grouped((question, f"{passage.file} · {passage.section}") for question, passage in clicked)
        case _, EntryContent() as entries:
            return _entries(entries)
        case _, GraphContent() as graph:
            return _attributes(graph)
        case _, TaskContent() as tasks:
            return _tasks(tasks)
        case _, Documents() as documents:
            return _sections(documents)
    return ()


def differing_items(
    before: FolderContent | None, after: FolderContent
) -> Iterator[tuple[str, list[ContentItem], list[ContentItem]]]:
    """Each kind, with its items on both sides. A bot whose files and settings stay is left out, however large."""

    def inputs(reading: FolderContent | None, bot: str) -> object:
        return (reading.settings, reading.sources[bot].files) if reading and bot in reading.sources else None

    for kind in (*BUILT_IN, *_BOT_OF, "out_of_scope", "wordings", "settings", "files"):
        bot = _BOT_OF.get(kind, kind)
        if bot not in BUILT_IN or inputs(before, bot) != inputs(after, bot):
            yield kind, list(_items(kind, before)) if before else [], list(_items(kind, after))
