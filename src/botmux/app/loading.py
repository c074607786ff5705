"""Loads the parts of releases into this process."""

import asyncio
import gc
import weakref
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from typing import TypeVar

from botmux.bots import BUILT_IN, Bot, Part, load_bot
from botmux.models.encoder import Encoder
from botmux.models.workers import Workers
from botmux.release.manifest import digest
from botmux.release.store import Release
from botmux.stores.database import Database
from botmux.v1.bot_pb2 import Analysis, ProposeRequest

Loaded = TypeVar("Loaded")

# The bots that read the database when they run alone.
WITH_DATABASE = ("faq", "chitchat")
_WARM_UP = {"en": ("how", "long", "does", "it", "take"), "zh": ("请问", "需要", "多久")}


def bots_of(release: Release) -> list[str]:
    return [name for name in BUILT_IN if name in release.manifest.parts]


def holding(release: Release, loaded: Loaded) -> Loaded:
    """No build deletes the release for as long as what was loaded from it lives."""
    stack = ExitStack()
    stack.enter_context(release.held())
    weakref.finalize(loaded, stack.close)
    return loaded


def free_unused() -> None:
    """Frees what was loaded and is used no more. The rest stays, so the collector need not walk it during a turn."""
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

    def __init__(self) -> None:
        self._encoders: weakref.WeakValueDictionary[str, Encoder] = weakref.WeakValueDictionary()
        self.thread = Workers("loading", 1)

    def part(self, release: Release, name: str) -> Part:
        key = digest(release.manifest.parts["encoder"].files)
        encoder = self._encoders.get(key) or holding(release, Encoder(release.part("encoder")))
        self._encoders[key] = encoder
        return Part(release.part(name), release.manifest.settings, encoder)

    async def bot(self, release: Release, name: str) -> Bot:
        with release.held():
            return holding(release, await self.thread.run(lambda: load_bot(name, self.part(release, name))))


@asynccontextmanager
async def open_loader(database: Database | None) -> AsyncIterator[Loader]:
    yield Loader()
