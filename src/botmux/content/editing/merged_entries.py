"""One bot's entries: as its file has them, and with the edits applied."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from rapidfuzz.fuzz import ratio

from botmux.content.editing.entries import answer_hash, name_of, question_key
from botmux.content.editing.merging import Merged, in_force, merged, patched, sides, touched
from botmux.v1.content_pb2 import Edit, Entry

# An answer as short as "Yes." or 不可以 does not identify an entry, so the questions must then be similar too.
_SHORT_ANSWER_BYTES, _SIMILAR_PERCENT = 9, 50


def _by_question(entries: Iterable[tuple[str, Entry]]) -> dict[str, list[str]]:
    ids: dict[str, list[str]] = {}
    for entry_id, entry in entries:
        for question in entry.questions:
            ids.setdefault(question_key(question), []).append(entry_id)
    return ids


def _is_without(entry: Entry, edit: Edit) -> bool:
    """Whether nothing of the edit remains in the entry, so that undoing it would change nothing."""
    before, after = sides(edit)
    undone = patched(entry, after, before)
    return undone is not None and not touched(undone, entry)


class FileEntries:
    """The entries of a file. An exported file already includes some edits, and records the last by its stamp."""

    def __init__(
        self,
        entries: Mapping[str, Entry],
        stamp: str = "",
        stamps: Mapping[str, str] | None = None,
        other_columns: Sequence[str] = (),
    ) -> None:
        """`stamp` is the commonest stamp, and is assumed for deleted rows. `stamps` has those of rows that differ."""
        self.entries, self.stamp, self.stamps, self.other_columns = entries, stamp, stamps or {}, other_columns

    @cached_property
    def by_question(self) -> dict[str, list[str]]:
        return _by_question(self.entries.items())

    @cached_property
    def by_own_answer(self) -> dict[str, Entry]:
        """The entries whose answer is unique in the file, by its hash."""
        hashes = [answer_hash(entry) for entry in self.entries.values()]
        counts = Counter(hashes)
        return {key: entry for key, entry in zip(hashes, self.entries.values(), strict=True) if counts[key] == 1}

    def renumbered(self, edit: Edit) -> str:
        """Finds an edited entry whose id the file has changed, by its questions. Empty unless exactly one matches."""
        first, *others = (self.by_question.get(question_key(text), []) for text in edit.before.questions)
        # An edit with no `answer_hash`, such as an older botmux stored, is matched by its first question only.
        ids = first or [key for keys in others for key in keys if edit.answer_hash]
        # If the file has a new answer to a deleted question, that is a new entry, and the deletion does not apply.
        same = {key for key in ids if edit.HasField("after") or self.entries[key].answers == edit.before.answers}
        return same.pop() if len(same) == 1 and not edit.had_twin else ""

    def reworded(self, edit: Edit) -> str:
        """Finds an edited entry whose questions the file has changed, by its answer. Empty if there is none."""
        if not edit.answer_hash or not (entry := self.by_own_answer.get(edit.answer_hash)):
            return ""
        is_distinctive = len(question_key("".join(entry.answers)).encode()) > _SHORT_ANSWER_BYTES
        alike = ratio(entry.questions[0], edit.before.questions[0], processor=question_key) >= _SIMILAR_PERCENT
        return entry.id if is_distinctive or alike else ""


class MergedEntries:
    """A file's entries with the live edits overlaid. Immutable: callers must not change its entries."""

    def __init__(
        self, bot: str, filed: FileEntries, edits: Sequence[Edit], earlier: "MergedEntries | None" = None
    ) -> None:
        """`edits` are those of the FAQ and chit-chat, oldest first. Unchanged entries are reused from `earlier`."""
        self.bot, self.filed, self.revision = bot, filed, len(edits)
        self.stamp = edits[-1].stamp if edits else filed.stamp
        places = {edit.stamp: place for place, edit in enumerate(edits)}
        # For each entry, the edits that have not been exported into the file yet.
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
        """The id of the entry that an edit applies to. The file may have changed that, or the question, or both."""
        if last and (last.after == edit.before or edit.undoes == last.number):
            return self.targets[last.stamp]
        asked, filed = edit.before.questions, self.filed.entries.get(edit.id)
        if not asked or (filed is not None and not set(asked).isdisjoint(filed.questions)):
            return edit.id
        return self.filed.renumbered(edit) or self.filed.reworded(edit) or edit.id

    def name_of(self, entry_id: str) -> str:
        """An entry's name in messages, even if it has been deleted."""
        entry = self.entries.get(entry_id) or self.filed.entries.get(entry_id)
        past = (one for edit in reversed(self._edits) if edit.id == entry_id for one in sides(edit) if one)
        return name_of(entry) if (entry := entry or next(past, None)) else entry_id[:200]

    @cached_property
    def categories(self) -> Counter[str]:
        return Counter(entry.category for entry in self.entries.values())

    @cached_property
    def other_columns(self) -> list[str]:
        """The headers of the file's other columns, then any that the file has dropped and an edit still has."""
        edited = (name for one in self.merged.values() if one.entry for name in sorted(one.entry.other_columns))
        return list(dict.fromkeys([*self.filed.other_columns, *edited]))

    @cached_property
    def deleted(self) -> dict[str, list[str]]:
        """The questions of each entry that an edit deleted. An addition that was undone does not count."""
        chains: dict[str, list[Edit]] = {}
        for edit in (edit for edit in self._edits if self.targets[edit.stamp] not in self.entries):
            chains.setdefault(self.targets[edit.stamp], []).append(edit)
        return {
            key: [*held[-1].before.questions, *self.filed.entries.get(key, Entry()).questions]
            for key, chain in chains.items()
            if (held := in_force(chain)) and not held[-1].HasField("after")
        }

    def standing(self, stamps: Iterable[str]) -> set[str]:
        """The stamps, among these, of the edits whose change is still at least partly served."""
        wanted = set(stamps)
        served = ((e, self.entries.get(self.targets[e.stamp])) for e in self._edits if e.stamp in wanted)
        return {edit.stamp for edit, entry in served if entry and not _is_without(entry, edit)}

    def is_edited(self, entry_id: str) -> bool:
        return entry_id in self.merged and self.entries.get(entry_id) != self.filed.entries.get(entry_id)

    @cached_property
    def _once_edited(self) -> tuple[set[str], dict[str, list[str]]]:
        """The ids of all entries that were ever edited, and those ids by each question of any of their versions."""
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
