"""Keeps a restart from publishing any part of a release that was turned down or waits as a candidate,
and content that failed its tests.
"""

from collections.abc import Iterable
from pathlib import Path

from botmux.admin.publishing.comparison import Mark, marks
from botmux.admin.publishing.inventory import differing_items, read_release
from botmux.building.reading import FolderContent, read_folder
from botmux.content.files.folder import BotFolder
from botmux.errors import BotmuxError
from botmux.messages import labelled, tr
from botmux.runtime.release.state import ReleaseState
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.wiring.current import to_publish

_NAMED = 5


def _marks(before: FolderContent | None, after: FolderContent) -> set[Mark]:
    return {mark for kind in differing_items(before, after) for mark in marks(*kind)}


def _read(content: Path) -> FolderContent:
    return read_folder(BotFolder(content, lambda line: None), tuple)


def _refusal(root: Path, reason: str, changes: Iterable[Mark] = ()) -> BotmuxError:
    if labels := sorted({mark.label for mark in changes}):
        reason = labelled(reason, "; ".join(labels[:_NAMED]) + "; …" * (len(labels) > _NAMED))
    return BotmuxError(tr("{refusal}. {advice}", refusal=reason, advice=to_publish(root)))


def _refuse_failed(root: Path, content: Path, state: ReleaseState) -> None:
    """Nothing says which change failed, so undoing or rewriting any of them is taken as mending it."""
    is_same = content.name == state.failed
    if not (kept := content if is_same else ReleaseStore(root).kept_content(state.failed)).is_dir():
        return
    live = read_release(root, state.current.id, tuple)
    failed = _marks(live, _read(kept))
    if is_same or (failed and failed <= _marks(live, _read(content))):
        raise _refusal(root, tr("the bot folder has changes that failed botmux eval"), failed)


def refuse_withheld(root: Path, content: Path) -> None:
    """Raises if `content` makes any change to the current release that a withheld release makes too."""
    store = ReleaseStore(root)
    state, refusal = store.state(), tr("the bot folder has changes that were turned down, or wait as a candidate")
    if content.name in state.withheld:
        raise _refusal(root, refusal)
    if state.failed:
        _refuse_failed(root, content, state)
    if not (releases := [release.id for release in store.all() if release.manifest.content in state.withheld]):
        return
    live = read_release(root, state.current.id, tuple)
    made = _marks(live, _read(content))
    for release_id in releases:
        withheld, is_last = read_release(root, release_id, tuple), release_id == state.built.id
        if withheld is None and is_last:
            raise BotmuxError(
                tr(
                    "the bot folder may still have the changes of release {release_id}. {to_publish}",
                    release_id=release_id,
                    to_publish=to_publish(root),
                )
            )
        # An older release also lacks all that was added after it, which nobody has turned down.
        shared = made & _marks(live, withheld) if withheld else set()
        if changes := [mark for mark in shared if mark.gained or is_last]:
            raise _refusal(root, refusal, changes)
