"""Opens a release for evaluation, without touching the stores that serve users."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from botmux.content.editing.log import read_edits
from botmux.runtime.release.store import Release, bot_folder_of
from botmux.runtime.wiring.assistant import Assistant, open_assistant
from botmux.runtime.wiring.current import location_of


@asynccontextmanager
async def sandbox(
    release: Release, state: Path | None = None, clock: Callable[[], float] = time.time
) -> AsyncIterator[Assistant]:
    """It has the live edits of its bot folder, or of `state`. Its other stores are in memory."""
    edits = await read_edits(location_of(bot_folder_of(release.root), state))
    async with open_assistant(release, clock=clock, edits=edits) as assistant:
        yield assistant
