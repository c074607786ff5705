"""Reads a draft as the build would, and says what it changes for customers."""

from functools import cache, partial

from botmux.admin.publishing.admin_only import admin_changes
from botmux.admin.publishing.comparison import compare
from botmux.admin.publishing.drafts import StoredDraft
from botmux.admin.publishing.inventory import differing_items, read_release
from botmux.admin.publishing.sheets import change_rows
from botmux.building.reading import FolderContent, edits_at, read_folder
from botmux.content.files.folder import BotFolder
from botmux.messages import speaking, tr
from botmux.runtime.release.store import ReleaseStore, content_digest
from botmux.runtime.stores.location import Location
from botmux.v1.console_pb2 import DRAFT_STATE_READY, ContentChange, Draft


def _changes(before: FolderContent | None, after: FolderContent) -> list[ContentChange]:
    changes = (compare(*kind) for kind in differing_items(before, after))
    return [change for change in changes if change.added or change.changed or change.removed]


def preview(stored: StoredDraft, draft: Draft, location: Location) -> None:
    """Fills in the draft, or raises the error that the build would."""

    def warn(line: str) -> None:
        draft.warnings.append(stored.glossary.noted(line))

    current = ReleaseStore(stored.root).state().current
    draft.base, draft.served = content_digest(stored.root), current.id
    draft.folder_differs = current.content != draft.base
    change_rows(stored, draft)
    edits = cache(partial(edits_at, location, warn))
    after, before = read_folder(BotFolder(stored.content, warn), edits), read_release(stored.root, current.id, edits)
    if before is None:
        warn(tr("the current release's files cannot be read, so everything is listed as new."))
    draft.changes.extend(_changes(before, after))
    with speaking("zh"):
        for change, chinese in zip(draft.changes, _changes(before, after), strict=True):
            stored.glossary.note_change(change, chinese, "zh")
    draft.needs_confirmation = draft.folder_differs or bool(draft.canary) or any(c.sharp_loss for c in draft.changes)
    folders = stored.root, ReleaseStore(stored.root).kept_content(current.content or draft.base)
    draft.admin_changes.extend(sorted({name for old in folders for name in admin_changes(old, stored.content)}))
    draft.state, draft.content_only = DRAFT_STATE_READY, not draft.admin_changes
