"""Says who made each release and what it changed, since its id tells staff nothing."""

from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from botmux.admin.accounts.recording import files_of
from botmux.runtime.release.files import checksums
from botmux.runtime.release.store import Release, ReleaseStore
from botmux.v1 import rollout_pb2 as pb
from botmux.v1.console_pb2 import Draft

_FILES = 20


def note_path(store: ReleaseStore, release_id: str) -> Path:
    """Beside the release, whose own folder never changes."""
    return store.work / "notes" / f"{release_id}.pb"


def note_of(draft: Draft) -> bytes:
    note = pb.Release(author=draft.published_by, files=files_of(draft)[:_FILES])
    for change in draft.changes:
        example = next((one.label for one in (*change.changes, *change.additions, *change.removals)), "")
        note.changes.add(
            kind=change.kind, added=change.added, changed=change.changed, removed=change.removed, example=example
        )
    return note.SerializeToString()


@lru_cache(maxsize=32)
def _differing(before: Path | None, after: Path) -> list[str]:
    old, new = checksums(before) if before else {}, checksums(after)
    return sorted(name for name in old | new if old.get(name) != new.get(name))[:_FILES]


def _described(store: ReleaseStore, release: Release, earlier: Release | None) -> pb.Release:
    """One that the command built has no note, and is described by the files that differ from the one before."""
    if (path := note_path(store, release.id)).is_file():
        found = pb.Release.FromString(path.read_bytes())
    else:
        before = store.kept_content(earlier.manifest.content) if earlier else None
        found = pb.Release(files=_differing(before, store.kept_content(release.manifest.content)))
    found.id, found.built, found.current = release.id, release.built, release.id == store.current_id()
    found.parts.update({name: "\n".join(part.worded_report()) for name, part in release.manifest.parts.items()})
    return found


def described_releases(store: ReleaseStore) -> list[pb.Release]:
    releases = store.all()
    return [_described(store, release, earlier) for release, earlier in zip_longest(releases, releases[1:])]
