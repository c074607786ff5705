"""The running router, as the admin handlers see it."""

from dataclasses import dataclass
from pathlib import Path

from botmux.router.canary.traffic import Traffic
from botmux.router.stores import Stores
from botmux.runtime.release.store import Release, ReleaseStore, is_release
from botmux.runtime.stores.location import Location
from botmux.runtime.wiring.assistant import Assistant
from botmux.runtime.wiring.rollout import Rollout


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

    @property
    def canary_release(self) -> str:
        """Empty unless a release runs as a canary."""
        return self.traffic.trial.canary.plan.release if self.traffic.trial else ""

    def release(self) -> Release:
        """The one that the stable deployment serves."""
        if is_release(self.folder):
            return Release.open(self.folder)
        return ReleaseStore(self.folder).named(self.traffic.stable.release)
