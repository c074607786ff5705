"""Loads the parts of releases into this process."""

import asyncio
import gc
import weakref
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from typing import TypeVar

from botmux.content.editing.log import EditLog, Follower, open_log
from botmux.runtime.background import repeating
from botmux.runtime.bots import BUILT_IN, Bot, Part, load_bot
from botmux.runtime.release.files import digest
from botmux.runtime.release.store import Release
from botmux.runtime.stores.database import Database
from botmux.search.models.encoder import Encoder
from botmux.search.models.workers import Workers
from botmux.v1.bot_pb2 import Analysis, ProposeRequest
from botmux.v1.content_pb2 import Edit

Loaded = TypeVar("Loaded")

_FOLLOW_SECONDS = 0.2
_WARM_UP = {"en": ("how", "long", "does", "it", "take"), "zh": ("请问", "需要", "多久")}


def bots_of(release: Release) -> list[str]:
    return [name for name in BUILT_IN if name in release.manifest.parts]


def holding(release: Release, loaded: Loaded) -> Loaded:
    """Keeps builds from deleting the release until `loaded` is garbage-collected."""
    stack = ExitStack()
    stack.enter_context(release.held())
    weakref.finalize(loaded, stack.close)
    return loaded


def free_unused() -> None:
    """Collects unused releases, and freezes the surviving objects, so that no collection walks them during a turn."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


async def warm_up(bot: Bot, languages: Sequence[str]) -> None:
    """So that no user's turn pays for what is loaded on first use."""
    for language in languages:
        text = (" " if language == "en" else "").join(_WARM_UP[language])
        analysis = Analysis(text=text, folded=text, query=text, words=_WARM_UP[language], language=language)
        await bot.propose(ProposeRequest(analysis=analysis))
        await asyncio.sleep(0)


class Loader:
    """Checks a part's files, and loads it on a thread while turns go on. Releases with the same encoder share it."""

    def __init__(self, edits: EditLog | None = None) -> None:
        self.edits = edits or EditLog(None)
        self._encoders: weakref.WeakValueDictionary[str, Encoder] = weakref.WeakValueDictionary()
        self.thread = Workers("loading", 1)

    def part(self, release: Release, name: str) -> Part:
        key = digest(release.manifest.parts["encoder"].files)
        encoder = self._encoders.get(key) or holding(release, Encoder(release.part("encoder")))
        self._encoders[key] = encoder
        return Part(release.part(name), release.manifest.settings, encoder)

    async def bot(self, release: Release, name: str) -> Bot:
        with release.held():
            bot = holding(release, await self.thread.run(lambda: load_bot(name, self.part(release, name))))
        return await self.following(bot)

    async def following(self, loaded: Loaded) -> Loaded:
        """Subscribes `loaded` to the live edits, if it takes them. It has all earlier ones on return."""
        if isinstance(loaded, Follower):
            await self.edits.attach(loaded)
        return loaded


@asynccontextmanager
async def open_loader(database: Database | None, edits: Sequence[Edit] | None = None) -> AsyncIterator[Loader]:
    """What it loads follows the edits in the database, or has just those that are given."""
    if database is None or edits is not None:
        yield Loader(EditLog(None, edits or ()))
        return
    log = await open_log(database)
    async with repeating("following the edits", _FOLLOW_SECONDS, log.refresh):
        yield Loader(log)
