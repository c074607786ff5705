"""Compares two versions of one kind of content."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from botmux.runtime.bots import BUILT_IN
from botmux.v1.console_pb2 import ContentChange, Difference

_SHOWN, _SHOWN_CHARACTERS = 50, 600
_ITEMS_LOST, _PARTS_LOST = 0.2, 0.5


@dataclass(frozen=True, slots=True)
class ContentItem:
    """An entry, an attribute of an entity, a task, a document, a line or a setting."""

    key: str
    label: str
    lines: tuple[str, ...]
    # Its questions, facts, examples or passages.
    parts: int = 1
    # Finds it again where its key changed, as when a sheet gains or loses its id column.
    other_key: str = ""


def _paired(
    before: Sequence[ContentItem], after: Sequence[ContentItem]
) -> Iterator[tuple[ContentItem | None, ContentItem | None]]:
    old, new = {item.key: item for item in before}, {item.key: item for item in after}
    unmatched = {item.other_key: item.key for item in before if item.other_key and item.key not in new}
    for item in after:
        yield old.pop(item.key if item.key in old else unmatched.pop(item.other_key, item.key), None), item
    yield from ((item, None) for item in old.values())


def _cut(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def _difference(label: str, before: Sequence[str], after: Sequence[str]) -> Difference:
    shared = set(before) & set(after)
    lost, gained = (_cut(line for line in dict.fromkeys(lines) if line not in shared) for lines in (before, after))
    return Difference(label=_cut([label]), before=lost, after=gained)


def compare(kind: str, before: Sequence[ContentItem], after: Sequence[ContentItem]) -> ContentChange:
    change = ContentChange(kind=kind, before=len(before), after=len(after))
    change.parts_before, change.parts_after = (sum(item.parts for item in items) for items in (before, after))
    for old, new in _paired(before, after):
        if old and new and set(old.lines) != set(new.lines):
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
