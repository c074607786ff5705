"""Builds a bot folder into a release, and adds that to the store."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from botmux.building.parts import build_parts
from botmux.building.reading import edits_at, read_folder
from botmux.content.editing.log import edits_to_json
from botmux.content.files.folder import BotFolder
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.release.files import write_json
from botmux.runtime.release.state import ReleaseState
from botmux.runtime.release.store import Release, ReleaseStore
from botmux.runtime.stores.location import Location
from botmux.runtime.wiring.current import location_of


@dataclass(frozen=True)
class Builder:
    root: Path
    progress: Callable[[str], None]
    warn: Callable[[str], None]
    # Of the live edits.
    location: Location

    def make(self, content: Path, staged: Path, trial: bool = False) -> Release:
        """Adds a release that is not live, while `ReleaseStore.building`. `content` is from `keep_content`."""
        self.progress(tr("reading the content"))
        read = read_folder(BotFolder(content, self.warn), lambda: edits_at(self.location, self.warn))
        manifest = build_parts(self.root, self.root, read, staged, self.progress)
        write_json(staged / "edits.json", edits_to_json(edit for one in read.sources.values() for edit in one.edits))
        return ReleaseStore(self.root).add(staged, manifest, trial)

    def trial(self) -> Release:
        """Builds the bot folder for testing. No server is affected."""
        with (store := ReleaseStore(self.root)).building() as staged:
            return self.make(store.keep_content(self.root), staged, trial=True)

    def build(self, candidate: bool = False, check: Callable[[Path], None] | None = None) -> Release:
        """`check` is given the content first, and may refuse it. If anything fails, the last release stays current."""
        store = ReleaseStore(self.root)
        switches = store.state().switches
        with store.building() as staged:
            # A copy, made under the lock: what is kept is what was built, and the last build has the newest content.
            content = store.keep_content(self.root)
            if check:
                check(content)
            release = self.make(content, staged)

            def transition(state: ReleaseState) -> ReleaseState:
                overtaken = state.switches != switches
                return state.propose(release.ref) if candidate or overtaken else state.publish(release.ref)

            current = store.change(transition).current.id
        if not candidate and current != release.id:
            raise BotmuxError(
                tr(
                    "someone switched to release {current} during the build, and it stays current. Release {id} is a"
                    " candidate. To make it current, build again.",
                    current=current,
                    id=release.id,
                )
            )
        return release


def build(root: Path, progress: Callable[[str], None], warn: Callable[[str], None]) -> Release:
    """Builds a bot folder, with the live edits of its own stores, and makes the release current."""
    return Builder(root, progress, warn, location_of(root, None)).build()
