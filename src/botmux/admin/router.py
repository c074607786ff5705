"""The running router, as the admin handlers see it."""

from dataclasses import dataclass
from pathlib import Path

from botmux.app.assistant import Assistant
from botmux.app.rollout import Rollout
from botmux.release.store import Release, ReleaseStore, is_release
from botmux.router.stores import Stores
from botmux.router.traffic import Traffic
from botmux.stores.location import Location


@dataclass(frozen=True)
class Router:
    # The bot folder, or one release's folder.
    folder: Path
    location: Location
    assistant: Assistant
    rollout: Rollout

    @property
    def stores(self) -> Stores:
        return self.assistant.conversations.stores

    @property
    def traffic(self) -> Traffic:
        return self.assistant.conversations.traffic

    def release(self) -> Release:
        """The one that the stable side serves."""
        if is_release(self.folder):
            return Release.open(self.folder)
        return ReleaseStore(self.folder).named(self.traffic.stable.release)
