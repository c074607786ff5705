"""The entries in a release: those that were indexed, those of the file, and the edits that were built in."""

import threading
from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from botmux.content.editing.limits import limits_of
from botmux.content.editing.log import edits_from_json, edits_to_json
from botmux.content.editing.merged_entries import FileEntries, MergedEntries
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.release.files import checksum, read_json, write_json
from botmux.runtime.release.store import Release
from botmux.v1.content_pb2 import Edit, Entry

# An empty matcher in the router's part, which serves live edits to a bot that has no file.
EMPTY_BOT = "spare"
_FILE = "entries.json"
_loaded: "WeakValueDictionary[tuple[Path, str], ReleaseEntries]" = WeakValueDictionary()
_loading = threading.Lock()


def _row(entry: Entry) -> list[Any]:
    """An entry as it is stored. Most have only an id, questions and answers, and their row ends there."""
    row: list[Any] = [entry.id, list(entry.questions), list(entry.answers), list(entry.follow_ups), *limits_of(entry)]
    row += [entry.urgent, list(entry.not_for), entry.category]
    return row if any(row[3:]) else row[:3]


def _entry(row: Sequence[Any]) -> Entry:
    entry = Entry(id=row[0], questions=row[1], answers=row[2])
    if len(row) > 3:
        entry.follow_ups[:], entry.only_for, entry.valid_from, entry.valid_until = row[3:7]
        entry.urgent = any(row[7:8])
    if len(row) > 8:
        entry.not_for[:], entry.category = row[8:10]
    return entry


def write_entries(folder: Path, built: Sequence[Entry], sheet: MergedEntries) -> None:
    filed, ids = sheet.filed, {entry.id for entry in built if entry == sheet.filed.entries.get(entry.id)}
    stored = {
        "built": list(map(_row, built)),
        "not_filed": [entry.id for entry in built if entry.id not in ids],
        "only_filed": [_row(entry) for entry in filed.entries.values() if entry.id not in ids],
        "order": list(filed.entries),
        "has_other_columns": bool(filed.other_columns),
        "stamp": filed.stamp,
        "stamps": filed.stamps,
        "edits": edits_to_json(edit for chain in sheet.pending.values() for edit in chain),
    }
    write_json(folder / _FILE, stored)


class ReleaseEntries:
    def __init__(self, folder: Path, bot: str) -> None:
        stored, self._bot = read_json(folder / _FILE), bot
        # In the matcher's order.
        self.built = list(map(_entry, stored["built"]))
        self.numbers = {row[0]: number for number, row in enumerate(stored["built"])}
        # The ids of the entries that have follow-ups, limits, `urgent` or `not for`.
        self.elaborate = [row[0] for row in stored["built"] if any(row[3:9])]
        self.has_other_columns: bool = stored.get("has_other_columns", False)
        filed = dict(zip(self.numbers, self.built, strict=True))
        for entry_id in stored["not_filed"]:
            del filed[entry_id]
        filed |= {row[0]: _entry(row) for row in stored["only_filed"]}
        self.filed = FileEntries(
            {key: filed[key] for key in stored.get("order", filed)}, stored["stamp"], stored["stamps"]
        )
        self._differing = [*stored["not_filed"], *(row[0] for row in stored["only_filed"])]
        self._edits = edits_from_json(stored["edits"])
        self._last: tuple[Sequence[Edit], MergedEntries] | None = None

    @classmethod
    def load(cls, folder: Path, bot: str) -> "ReleaseEntries":
        """Cached, so that the bot, the router and the admin handlers of a process share one copy."""
        key = folder, checksum(folder / _FILE) + bot
        with _loading:
            stored = _loaded[key] = _loaded.get(key) or cls(folder, bot)
        return stored

    @classmethod
    def of(cls, release: Release, bot: str) -> "ReleaseEntries":
        part, file = (bot, _FILE) if bot in release.manifest.parts else ("router", f"{EMPTY_BOT}/{_FILE}")
        path = release.servable().folder / part / file
        if not path.is_file() or checksum(path) != release.manifest.parts[part].files.get(file):
            raise BotmuxError(
                tr("the {part} part of release {id} is damaged. Run botmux build again.", part=part, id=release.id)
            )
        return cls.load(path.parent, bot)

    def with_file(self, filed: FileEntries) -> "ReleaseEntries":
        other = copy(self)
        other.filed, other._last = filed, None
        return other

    def sheet(self, edits: Sequence[Edit]) -> MergedEntries:
        """Edits that were built in still apply if the release is served with another database."""
        last = self._last
        if last and last[0] is edits:
            return last[1]
        stamps = {edit.stamp for edit in edits}
        every = [*(edit for edit in self._edits if edit.stamp not in stamps), *edits]
        sheet = MergedEntries(self._bot, self.filed, every, last[1] if last else None)
        self._last = edits, sheet
        return sheet

    def changes(self, sheet: MergedEntries) -> Iterator[tuple[str, Entry | None, Entry | None]]:
        """Yields the id, the built version and the served version of each entry for which those differ."""
        for entry_id in dict.fromkeys([*self._differing, *sheet.merged]):
            built = self.built[self.numbers[entry_id]] if entry_id in self.numbers else None
            if built != (served := sheet.entries.get(entry_id)):
                yield entry_id, built, served
