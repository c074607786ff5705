"""Builds a release again from its own content, for new code. It keeps its id, so whatever names it still does."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from botmux.building.migration.recovery import recover_content, recover_edits
from botmux.building.parts import build_parts
from botmux.building.reading import read_folder
from botmux.content.editing.log import edits_from_json
from botmux.content.files.folder import BotFolder
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.release.files import read_json
from botmux.runtime.release.store import Release, ReleaseStore, content_digest


def content_of(root: Path, release: Release, scratch: Path, warn: Callable[[str], None]) -> BotFolder:
    """The files that a release was built from. Where they were not kept, they are recovered into `scratch`."""
    wanted = release.manifest.content
    kept = ReleaseStore(root).kept_content(wanted)
    if kept.is_dir() and content_digest(kept) == wanted:
        return BotFolder(kept, warn, "kept")
    if content_digest(root) == wanted:
        return BotFolder(root, warn, "kept")
    if Release.original(release.root).manifest.format > 1:
        raise BotmuxError(
            tr("its content is missing from {kept}, or has been changed. Restore it from a backup.", kept=kept)
        )
    recover_content(release.root, root, scratch, warn)
    return BotFolder(scratch, warn, "recovered")


def rebuild(root: Path, release_id: str, progress: Callable[[str], None], warn: Callable[[str], None]) -> Release:
    """It needs no database: the edits that fed the first build feed this one, and later ones apply in serving."""
    store = ReleaseStore(root)
    with store.building() as staged, tempfile.TemporaryDirectory(dir=store.work) as scratch:
        release = store.named(release_id)
        if release.manifest.is_fresh and all(map(release.is_intact, release.manifest.parts)):
            return release
        if Release.original(release.root).manifest.format == 1:
            edits = recover_edits(release.root)
        else:
            edits = read_json(release.root / "edits.json")
        if content_digest(root) == release.manifest.content:
            store.keep_content(root)
        folder = content_of(root, release, Path(scratch), warn)
        read = read_folder(folder, lambda: edits_from_json(edits))
        manifest = build_parts(root, folder.root if read.models else root, read, staged, progress)
        return store.add_rebuild(release, staged, manifest.model_copy(update={"content": release.manifest.content}))
