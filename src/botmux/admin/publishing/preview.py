"""Reads a draft as the build would, and says what it changes for customers."""

from functools import cache, partial

from botmux.admin.publishing.comparison import compare
from botmux.admin.publishing.drafts import StoredDraft
from botmux.admin.publishing.inventory import differing_items, read_release
from botmux.building.build import edits_at, read_folder
from botmux.content.files.folder import BotFolder
from botmux.messages import tr
from botmux.runtime.release.store import ReleaseStore, content_digest
from botmux.runtime.stores.location import Location
from botmux.v1.console_pb2 import DRAFT_STATE_READY, Draft


def preview(stored: StoredDraft, draft: Draft, location: Location) -> None:
    """Fills in the draft, or raises the error that the build would."""
    current, warn = ReleaseStore(stored.root).state().current, draft.warnings.append
    draft.base, draft.served = content_digest(stored.root), current.id
    draft.folder_differs = current.content != draft.base
    edits = cache(partial(edits_at, location, warn))
    after, before = read_folder(BotFolder(stored.content, warn), edits), read_release(stored.root, current.id, edits)
    if before is None:
        warn(tr("the current release's files cannot be read, so everything is listed as new."))
    changes = (compare(*kind) for kind in differing_items(before, after))
    draft.changes.extend(change for change in changes if change.added or change.changed or change.removed)
    draft.needs_confirmation = draft.folder_differs or bool(draft.canary) or any(c.sharp_loss for c in draft.changes)
    draft.state = DRAFT_STATE_READY
