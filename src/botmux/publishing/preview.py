"""Reads a draft as the build would, and says what it changes."""

from contextlib import suppress
from pathlib import Path

from botmux.app.build import NO_CONTENT, warn_of_unused
from botmux.app.current import content_digest
from botmux.bots import BUILT_IN
from botmux.content.folder import BotFolder
from botmux.content.settings import check_bot_names, read_settings
from botmux.errors import BotmuxError
from botmux.publishing.comparison import Item, compare
from botmux.publishing.drafts import StoredDraft
from botmux.publishing.inventory import read_items
from botmux.release.store import ReleaseStore
from botmux.v1.console_pb2 import DRAFT_STATE_READY, Draft


def _present(kind: str, root: Path) -> list[Item]:
    """Nothing, if the file is broken: the upload may be its repair. Such a folder differs from its release."""
    folder = BotFolder(root, lambda line: None)
    with suppress(BotmuxError):
        return list(read_items(kind, folder, read_settings(folder)))
    return []


def preview(stored: StoredDraft, draft: Draft) -> None:
    """Fills in the draft, or raises the error that the build would."""
    current = ReleaseStore(stored.root).current()
    draft.base = content_digest(stored.root)
    draft.folder_differs = current is not None and current.manifest.content != draft.base
    folder, uploaded = BotFolder(stored.content, draft.warnings.append), {*draft.added_files, *draft.replaced_files}
    settings = read_settings(folder)
    # New settings or a missing file may change any bot. Otherwise a large graph need not be read twice for a new FAQ.
    any_kind = bool(draft.removed_files) or not uploaded.isdisjoint(map(folder.name_of, folder.used))
    present = []
    for kind in (*BUILT_IN, "out_of_scope", "settings"):
        used = len(folder.used)
        items = read_items(kind, folder, settings)
        first = next(items, None)
        present += [kind] * (first is not None and kind in BUILT_IN)
        if any_kind or not uploaded.isdisjoint(map(folder.name_of, folder.used[used:])):
            change = compare(kind, _present(kind, stored.root), [first, *items] if first else [])
            if change.added or change.changed or change.removed:
                draft.changes.append(change)
    warn_of_unused(folder)
    if not present:
        raise BotmuxError(f"the bot would have no content. {NO_CONTENT}")
    check_bot_names(settings, present)
    draft.needs_confirmation = draft.folder_differs or any(change.sharp_loss for change in draft.changes)
    draft.state = DRAFT_STATE_READY
