"""Reads a draft as the build would, and says what it changes."""

from contextlib import suppress

from botmux.admin.publishing.comparison import compare
from botmux.admin.publishing.drafts import StoredDraft
from botmux.admin.publishing.inventory import differing_kinds, items_of
from botmux.building.build import read_content
from botmux.errors import BotmuxError
from botmux.runtime.release.store import ReleaseStore, content_digest
from botmux.runtime.stores.location import Location
from botmux.v1.console_pb2 import DRAFT_STATE_READY, Draft


def preview(stored: StoredDraft, draft: Draft, location: Location) -> None:
    """Fills in the draft, or raises the error that the build would."""
    current = ReleaseStore(stored.root).current()
    draft.base = content_digest(stored.root)
    draft.folder_differs = current is not None and current.manifest.content != draft.base
    before, after = None, read_content(stored.content, location, draft.warnings.append)
    # The upload may be the repair of a broken folder. Such a folder differs from its release, which needs confirming.
    with suppress(BotmuxError):
        before = read_content(stored.root, location, lambda line: None)
    for kind in differing_kinds(before, after):
        change = compare(kind, list(items_of(kind, before)) if before else [], list(items_of(kind, after)))
        if change.added or change.changed or change.removed:
            draft.changes.append(change)
    draft.needs_confirmation = draft.folder_differs or any(change.sharp_loss for change in draft.changes)
    draft.state = DRAFT_STATE_READY
