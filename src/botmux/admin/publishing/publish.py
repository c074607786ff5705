"""Builds a draft, and only then moves its files into the bot folder."""

from pathlib import Path

from filelock import FileLock

from botmux.admin.publishing.drafts import StoredDraft
from botmux.admin.publishing.files import copy_durably, keep_replaced, writable_path
from botmux.building.build import build
from botmux.errors import BotmuxError
from botmux.runtime.release.store import ReleaseStore, content_digest
from botmux.runtime.stores.location import Location
from botmux.v1.console_pb2 import DRAFT_STATE_PUBLISHED, Draft


def _check_unchanged(root: Path, draft: Draft) -> None:
    """Refuses to publish if the preview that the operator saw is out of date."""
    current = ReleaseStore(root).current()
    rolled_back = current and current.manifest.content != draft.base and not draft.folder_differs
    if rolled_back or content_digest(root) != draft.base:
        raise BotmuxError("the bot folder or its release has changed since the preview. Preview the changes again.")


def _move_in(stored: StoredDraft, draft: Draft) -> None:
    """Stages every copy first, so that a full disk or a missing permission changes no file."""
    root, incoming = stored.root, (*draft.added_files, *draft.replaced_files)
    paths = {name: writable_path(root, name) for name in (*incoming, *draft.removed_files)}
    hidden = {name: paths[name].with_name(f".{paths[name].name}.new") for name in incoming}
    try:
        for name in incoming:
            copy_durably(stored.content / name, hidden[name], paths[name])
        keep_replaced(root, (*draft.replaced_files, *draft.removed_files), draft.id)
        for name in incoming:
            hidden[name].replace(paths[name])
        for name in draft.removed_files:
            paths[name].unlink()
    finally:
        for path in hidden.values():
            path.unlink(missing_ok=True)


def publish(stored: StoredDraft, draft: Draft, location: Location) -> None:
    root, store = stored.root, ReleaseStore(stored.root)

    def progress(line: str) -> None:
        draft.progress.append(line)
        stored.write(draft)

    def warn(line: str) -> None:
        if line not in draft.warnings:
            draft.warnings.append(line)

    with FileLock(store.work / "publish.lock"):
        _check_unchanged(root, draft)
        release = build(root, progress, warn, current=False, content=stored.content, location=location)
        _check_unchanged(root, draft)
        _move_in(stored, draft)
        if not draft.candidate:
            store.make_current(release.id)
    draft.state, draft.release = DRAFT_STATE_PUBLISHED, release.id
