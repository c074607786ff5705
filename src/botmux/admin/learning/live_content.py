"""The content that answers users now: the release, and the edits since."""

import asyncio
import heapq
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from botmux.admin.learning.topics import REFERENCES
from botmux.admin.learning.user_questions import short_id
from botmux.content.editing.editor import Editor
from botmux.content.editing.merged_entries import MergedEntries
from botmux.language.folding import fold
from botmux.router.deployment import Deployment
from botmux.runtime.release.files import Floats
from botmux.runtime.release.store import Release
from botmux.runtime.rpc.remote_bot import RemoteBot
from botmux.runtime.wiring.assistant import Assistant
from botmux.search.models.encoder import Encoder

# How long an edit may take to reach a bot in another process.
_SPREAD_SECONDS = 1


@dataclass(frozen=True)
class LiveContent:
    deployment: Deployment
    encoder: Encoder
    faq: MergedEntries
    # The release, and the stamp of the last edit.
    version: tuple[str, str]
    # The monotonic time by which that edit has reached every bot.
    holds_from: float


class LiveContentCache:
    """Caches the live content and its reference vectors until the release or an edit changes them."""

    def __init__(self, assistant: Assistant, release: Callable[[], Release], editor: Editor) -> None:
        self._assistant, self._release, self._editor = assistant, release, editor
        self._last: LiveContent | None = None
        self._vectors: dict[tuple[str, str], Floats] = {}

    async def get(self) -> LiveContent:
        deployment, sheet = self._assistant.conversations.traffic.stable, await self._editor.sheet("faq")
        await self._assistant.loader.edits.refresh()  # So that the bots here have all that the sheet has.
        version = deployment.release, sheet.stamp
        if self._last is None or self._last.version != version or self._last.deployment is not deployment:
            encoder = await asyncio.to_thread(lambda: self._assistant.loader.part(self._release(), "encoder").encoder)
            holds_from = time.monotonic() + _SPREAD_SECONDS * any(
                isinstance(b, RemoteBot) for b in deployment.bots.values()
            )
            await asyncio.to_thread(sheet.with_question, "")  # It makes its index on first use.
            self._last = LiveContent(deployment, encoder, sheet, version, holds_from)
        return self._last

    async def references(self, live: LiveContent) -> Floats:
        """The vectors of a sample of the entries' questions. It is sampled by hash, so an edit changes one at most."""
        entries, encoder = live.faq.entries, live.encoder

        def encode() -> Floats:
            drawn = heapq.nsmallest(REFERENCES, entries, key=short_id)
            keys = [(encoder.tag, fold(entries[one].questions[0])) for one in drawn]
            self._vectors = {
                key: self._vectors[key] if key in self._vectors else encoder.encode(key[1]) for key in keys
            }
            return np.array(list(self._vectors.values()), np.float32).reshape(-1, encoder.size)

        return await asyncio.to_thread(encode)

    def forget_if_replaced(self) -> None:
        """So that an old release's memory is freed."""
        if self._last and self._last.deployment is not self._assistant.conversations.traffic.stable:
            self._last = None
