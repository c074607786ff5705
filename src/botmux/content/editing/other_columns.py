"""The columns of a team's sheet that botmux has no use for, such as an owner or a note.

They may be private, so no release holds them. Editors get them from the kept copy of its source files.
"""

from copy import copy
from pathlib import Path

from botmux.content.editing.merged_entries import FileEntries
from botmux.content.editing.release_entries import ReleaseEntries
from botmux.content.entries import filed_of, read_entries
from botmux.content.files.folder import BotFolder
from botmux.runtime.release.store import Release, ReleaseStore, bot_folder_of


def source_of(release: Release) -> Path | None:
    """The kept copy of the files that the release was built from. None if it was copied out of its bot folder."""
    kept = ReleaseStore(bot_folder_of(release.root)).kept_content(release.manifest.content)
    return kept if kept.is_dir() else None


def entries_for_staff(release: Release, bot: str) -> ReleaseEntries:
    stored = ReleaseEntries.of(release, bot)
    if not stored.has_other_columns or not (source := source_of(release)):
        return stored
    read = filed_of(read_entries(BotFolder(source, lambda line: None, "kept"), bot))
    entries = {key: copy(entry) for key, entry in stored.filed.entries.items()}
    for key in entries.keys() & read.entries.keys():
        entries[key].other_columns.update(read.entries[key].other_columns)
    return stored.with_file(FileEntries(entries, stored.filed.stamp, stored.filed.stamps, read.other_columns))
