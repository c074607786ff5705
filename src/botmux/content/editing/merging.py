"""A three-way merge of an entry's live edits into the file's version, field by field."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from botmux.messages import Lazy, tr
from botmux.v1.content_pb2 import Edit, Entry

# Each field, and what messages call it.
_FIELDS = {
    "questions": Lazy("the questions"),
    "answers": Lazy("the answer"),
    "follow_ups": Lazy("the follow-ups"),
    "only_for": Lazy("whom it is for"),
    "valid_from": Lazy("when it begins"),
    "valid_until": Lazy("when it ends"),
    "urgent": Lazy("whether it is urgent"),
}


@dataclass(frozen=True, slots=True)
class Merged:
    # None where it is deleted.
    entry: Entry | None
    # Empty if there is none.
    clash: str
    # The edits that hold, oldest first.
    edits: Sequence[Edit]


def sides(edit: Edit) -> tuple[Entry | None, Entry | None]:
    return edit.before if edit.HasField("before") else None, edit.after if edit.HasField("after") else None


def touched(before: Entry | None, after: Entry | None) -> list[str]:
    if before is None or after is None:
        return list(_FIELDS)
    return [field for field in _FIELDS if getattr(before, field) != getattr(after, field)]


def patched(current: Entry | None, before: Entry | None, after: Entry | None) -> Entry | None:
    """`current` with the change from `before` to `after`. Questions are added and removed one by one."""
    if current is None or before is None or after is None or current == before:
        return after
    changed = touched(before, after)
    values: dict[str, Any] = {field: getattr(after if field in changed else current, field) for field in _FIELDS}
    if "questions" in changed:
        now, old = set(current.questions), set(before.questions)
        kept = [question for question in after.questions if question in now or question not in old]
        others = [question for question in current.questions if question not in old]
        values["questions"] = list(dict.fromkeys([*kept, *others])) or after.questions
    return Entry(id=after.id, **values)


def _holding(edits: Sequence[Edit]) -> list[Edit]:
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
    fields = {field for change in changes for field in touched(*change)} - {"questions"}
    unseen = [f for f in _FIELDS if f in fields and all(getattr(filed, f) != getattr(entry, f) for entry in seen)]
    replaced = any(entry is None for change in changes for entry in change)
    asked = {question for entry in seen for question in entry.questions}
    # With no question or answer in common, the id has probably been reused for another entry.
    strange = bool(seen) and asked.isdisjoint(filed.questions) and all(filed.answers != e.answers for e in seen)
    if strange or (replaced and not asked.issuperset(filed.questions)):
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
    held, entry = _holding(edits), filed
    for edit in held:
        entry = patched(entry, *sides(edit))
    if entry is not None and entry.id != entry_id:
        entry = copy(entry)
        entry.id = entry_id
    return Merged(entry, _clash(filed, entry, held), held)
