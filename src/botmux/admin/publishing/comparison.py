"""Compares two versions of one kind of content."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Prefix

from botmux.runtime.bots import BUILT_IN
from botmux.v1.console_pb2 import ContentChange, Difference

_SHOWN, _SHOWN_CHARACTERS = 50, 600
# Of a long line, how much is shown before the first character that differs.
_LEAD = 100
_ITEMS_LOST, _PARTS_LOST = 0.2, 0.5


@dataclass(frozen=True, slots=True)
class ContentItem:
    """An entry, an attribute of an entity, a task, a document's section, a line, a setting or a file."""

    key: str
    label: str
    lines: tuple[str, ...]
    # Its questions, facts, examples or passages.
    parts: int = 1
    # Finds it again where its key changed, as when a sheet gains or loses its id column.
    other_key: str = ""


@dataclass(frozen=True, slots=True)
class Mark:
    """One line that a change adds or takes away. Two changes to the same content overlap if they share a mark."""

    kind: str
    # Of the item that was there before, if any.
    key: str
    line: str
    gained: bool
    label: str = field(compare=False)


def _paired(
    before: Sequence[ContentItem], after: Sequence[ContentItem]
) -> Iterator[tuple[ContentItem | None, ContentItem | None]]:
    old, new = {item.key: item for item in before}, {item.key: item for item in after}
    unmatched = {item.other_key: item.key for item in before if item.other_key and item.key not in new}
    for item in after:
        yield old.pop(item.key if item.key in old else unmatched.pop(item.other_key, item.key), None), item
    yield from ((item, None) for item in old.values())


def _lost_and_gained(before: Sequence[str], after: Sequence[str]) -> tuple[list[str], list[str]]:
    lost, gained = Counter(before) - Counter(after), Counter(after) - Counter(before)
    if lost or gained:
        return list(lost), list(gained)
    moved = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    return [old for old, _ in moved], [new for _, new in moved]


def _cut(text: str, start: int = 0) -> str:
    text = f"…{text[start:]}" if start > 0 else text
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def _difference(label: str, before: Sequence[str], after: Sequence[str]) -> Difference:
    lost, gained = map("\n".join, _lost_and_gained(before, after))
    same = Prefix.similarity(lost, gained)
    start = same - _LEAD if max(len(lost), len(gained)) > _SHOWN_CHARACTERS else 0
    return Difference(label=_cut(label), before=_cut(lost, start), after=_cut(gained, start))


def marks(kind: str, before: Sequence[ContentItem], after: Sequence[ContentItem]) -> Iterator[Mark]:
    """A line that is replaced is marked by its replacement alone, so two rewrites of one answer do not overlap."""
    for old, new in _paired(before, after):
        lost, gained = _lost_and_gained(old.lines if old else (), new.lines if new else ())
        label = next(item.label for item in (new, old) if item)
        yield from (Mark(kind, old.key if old else "", line, bool(gained), label) for line in gained or lost)


def compare(kind: str, before: Sequence[ContentItem], after: Sequence[ContentItem]) -> ContentChange:
    change = ContentChange(kind=kind, before=len(before), after=len(after))
    change.parts_before, change.parts_after = (sum(item.parts for item in items) for items in (before, after))
    for old, new in _paired(before, after):
        if old and new and old.lines != new.lines:
            change.changed += 1
            shown, label = change.changes, new.label
        elif new and not old:
            change.added += 1
            shown, label = change.additions, new.label
        elif old and not new:
            change.removed += 1
            shown, label = change.removals, old.label
        else:
            continue
        if len(shown) < _SHOWN:
            shown.append(_difference(label, old.lines if old else (), new.lines if new else ()))
    change.sharp_loss = kind in BUILT_IN and (
        change.removed > _ITEMS_LOST * change.before or change.parts_after < (1 - _PARTS_LOST) * change.parts_before
    )
    return change
