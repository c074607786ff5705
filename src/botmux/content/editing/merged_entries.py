"""One bot's entries: as its file has them, and with the edits applied."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from botmux.content.editing.entries import question_key
from botmux.content.editing.merging import Merged, merged, sides
from botmux.v1.content_pb2 import Edit, Entry


def _by_question(entries: Iterable[tuple[str, Entry]]) -> dict[str, list[str]]:
    ids: dict[str, list[str]] = {}
    for entry_id, entry in entries:
        for question in entry.questions:
            ids.setdefault(question_key(question), []).append(entry_id)
    return ids


class FileEntries:
    """The entries of a file. An exported file already includes some edits, and records the last by its stamp."""

    def __init__(self, entries: Mapping[str, Entry], stamp: str = "", stamps: Mapping[str, str] | None = None) -> None:
        """`stamp` is the commonest stamp, and is assumed for deleted rows. `stamps` has those of rows that differ."""
        self.entries, self.stamp, self.stamps = entries, stamp, stamps or {}

    @cached_property
    def by_question(self) -> dict[str, list[str]]:
        return _by_question(self.entries.items())


class MergedEntries:
    """A file's entries with the live edits overlaid. Immutable: callers must not change its entries."""

    def __init__(
        self, bot: str, filed: FileEntries, edits: Sequence[Edit], earlier: "MergedEntries | None" = None
    ) -> None:
        """`edits` are those of the FAQ and chit-chat, oldest first. Unchanged entries are reused from `earlier`."""
        self.bot, self.filed, self.revision = bot, filed, len(edits)
        self.stamp = edits[-1].stamp if edits else filed.stamp
        places = {edit.stamp: place for place, edit in enumerate(edits)}
        # For each entry, its edits that the file does not hold yet.
        self.pending: dict[str, list[Edit]] = {}
        self._edits = [edit for edit in edits if edit.bot == bot]
        # For each edit's stamp, the id that its entry has in this file.
        self.targets: dict[str, str] = dict(earlier.targets) if earlier else {}
        last: dict[str, Edit] = {}
        for edit in self._edits:
            if edit.stamp not in self.targets:
                self.targets[edit.stamp] = self._target(edit, last.get(edit.id))
            last[edit.id], target = edit, self.targets[edit.stamp]
            if places[edit.stamp] > places.get(filed.stamps.get(target, filed.stamp), -1):
                self.pending[target] = [*self.pending.pop(target, ()), edit]
        # In the order of their last edits.
        self.merged: dict[str, Merged] = {
            entry_id: earlier.merged[entry_id]
            if earlier and earlier.pending.get(entry_id) == chain
            else merged(entry_id, filed.entries.get(entry_id), chain)
            for entry_id, chain in self.pending.items()
        }
        entries = dict(filed.entries)
        for entry_id, result in self.merged.items():
            if result.entry is None:
                entries.pop(entry_id, None)
            else:
                entries[entry_id] = result.entry
        self.entries: Mapping[str, Entry] = entries
        self.clashes = {entry_id: result.clash for entry_id, result in self.merged.items() if result.clash}

    def _target(self, edit: Edit, last: Edit | None) -> str:
        """The id of the entry that an edit applies to. If ids have changed in the file, it is found by its question."""
        if last and (last.after == edit.before or edit.undoes == last.number):
            return self.targets[last.stamp]
        asked, filed = edit.before.questions, self.filed.entries.get(edit.id)
        if not asked or edit.had_twin or (filed is not None and not set(asked).isdisjoint(filed.questions)):
            return edit.id
        found = [self.filed.entries[key] for key in self.filed.by_question.get(question_key(asked[0]), ())]
        # If the file has a new answer to a deleted question, that is a new entry, and the deletion does not apply.
        same = {entry.id for entry in found if edit.HasField("after") or entry.answers == edit.before.answers}
        return same.pop() if len(same) == 1 else edit.id

    def is_edited(self, entry_id: str) -> bool:
        return entry_id in self.merged and self.entries.get(entry_id) != self.filed.entries.get(entry_id)

    @cached_property
    def _once_edited(self) -> tuple[set[str], dict[str, list[str]]]:
        versions = ((self.targets[e.stamp], entry) for e in self._edits for entry in sides(e) if entry is not None)
        return {edit.id for edit in self._edits}, _by_question(versions)

    def _ever_asked(self, key: str) -> list[str]:
        return list(dict.fromkeys([*self.filed.by_question.get(key, ()), *self._once_edited[1].get(key, ())]))

    def with_question(self, question: str) -> list[Entry]:
        key = question_key(question)
        entries = (self.entries[entry_id] for entry_id in self._ever_asked(key) if entry_id in self.entries)
        return [entry for entry in entries if key in map(question_key, entry.questions)]

    def named_by(self, follow_up: str) -> list[str]:
        """The ids of the entries that a follow-up names, or named before they were reworded or deleted."""
        if follow_up in self.filed.entries or follow_up in self._once_edited[0]:
            return [follow_up]
        return [entry.id for entry in self.with_question(follow_up)] or self._ever_asked(question_key(follow_up))
