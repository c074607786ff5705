"""A three-way merge of an entry's live edits into the file's version, field by field."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from botmux.messages import Lazy, tr
from botmux.v1.content_pb2 import Edit, Entry

# Each field, and its name in messages.
_FIELDS = {
    "questions": Lazy("the questions"),
    "answers": Lazy("the answer"),
    "follow_ups": Lazy("the follow-ups"),
    "only_for": Lazy("whom it is for"),
    "valid_from": Lazy("when it begins"),
    "valid_until": Lazy("when it ends"),
    "urgent": Lazy("whether it is urgent"),
    "category": Lazy("the category"),
    "other_columns": Lazy("the other columns"),
    "not_for": Lazy("what it is not for"),
}
# Their items are added and removed one by one, so two changes to them never conflict.
SETS = {"questions", "not_for"}
# Customers never see these, so a change to them in the file does not clash with a deletion.
_FOR_STAFF = {"category", "other_columns"}


@dataclass(frozen=True, slots=True)
class Merged:
    # None if the entry is deleted.
    entry: Entry | None
    # Describes the merge conflict, if there is one.
    clash: str
    # The edits that are in force, oldest first.
    edits: Sequence[Edit]


def sides(edit: Edit) -> tuple[Entry | None, Entry | None]:
    return edit.before if edit.HasField("before") else None, edit.after if edit.HasField("after") else None


def touched(before: Entry | None, after: Entry | None) -> list[str]:
    if before is None or after is None:
        return list(_FIELDS)
    return [field for field in _FIELDS if getattr(before, field) != getattr(after, field)]


def _patched_set(current: Sequence[str], before: Sequence[str], after: Sequence[str]) -> list[str]:
    now, old = set(current), set(before)
    kept = [text for text in after if text in now or text not in old]
    return list(dict.fromkeys([*kept, *(text for text in current if text not in old)]))


def _changed_cells(before: Entry, after: Entry) -> dict[str, str]:
    old, new = dict(before.other_columns), dict(after.other_columns)
    return {name: new.get(name, "") for name in old | new if old.get(name) != new.get(name)}


def patched(current: Entry | None, before: Entry | None, after: Entry | None) -> Entry | None:
    """Applies the change from `before` to `after` to `current`. None stands for an entry that does not exist."""
    if current is None or before is None or after is None or current == before:
        return after
    changed = touched(before, after)
    values: dict[str, Any] = {field: getattr(after if field in changed else current, field) for field in _FIELDS}
    for field in SETS.intersection(changed):
        values[field] = _patched_set(*(getattr(entry, field) for entry in (current, before, after)))
    values["questions"] = values["questions"] or after.questions
    cells = {**current.other_columns, **_changed_cells(before, after)}
    values["other_columns"] = {name: text for name, text in cells.items() if text}
    return Entry(id=after.id, **values)


def in_force(edits: Sequence[Edit]) -> list[Edit]:
    """One entry's edits, without those that were undone, or dropped in favour of the file's version."""
    held: list[Edit] = []
    for edit in edits:
        if edit.follows_file:
            held = []
        elif held and edit.undoes == held[-1].number:
            held.pop()
        else:
            held.append(edit)
    return held


def _clash(filed: Entry | None, served: Entry | None, edits: Sequence[Edit]) -> str:
    """A conflict: an edit changed a field, and the file has a value for it that no editor saw."""
    changes = list(map(sides, edits))
    if filed is None:
        added = any(before is None for before, _ in changes)
        return "" if added or served is None else tr("it was edited, and the file no longer has it")
    seen = [entry for change in changes for entry in change if entry is not None]
    fields = {
        field for change in changes for field in touched(*change) if None not in change or field not in _FOR_STAFF
    }
    fields -= {*SETS, "other_columns"}
    unseen = [f for f in _FIELDS if f in fields and all(getattr(filed, f) != getattr(entry, f) for entry in seen)]
    cells = {name for old, new in changes if old and new and served for name in _changed_cells(old, new)}
    in_file = (item for item in filed.other_columns.items() if item[0] in cells)
    if any(all(entry.other_columns.get(name) != text for entry in seen) for name, text in in_file):
        unseen.append("other_columns")
    replaced = any(entry is None for change in changes for entry in change)
    asked = {question for entry in seen for question in entry.questions}
    # With no question or answer in common, the id has probably been reused for another entry.
    id_reused = bool(seen) and asked.isdisjoint(filed.questions) and all(filed.answers != e.answers for e in seen)
    if id_reused or (replaced and not asked.issuperset(filed.questions)):
        unseen.insert(0, "questions")
    if not unseen:
        return ""
    named = [_FIELDS[field] for field in unseen]
    return (
        tr("it was deleted, and the file changed {named:and}", named=named)
        if served is None
        else tr("both changed {named:and}", named=named)
    )


def merged(entry_id: str, filed: Entry | None, edits: Sequence[Edit]) -> Merged:
    held, entry = in_force(edits), filed
    for edit in held:
        entry = patched(entry, *sides(edit))
    if entry is not None and entry.id != entry_id:
        entry = copy(entry)
        entry.id = entry_id
    return Merged(entry, _clash(filed, entry, held), held)
