"""Has the LLM write wordings for the content that has none, and saves each reply as it comes."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path

from botmux.content.settings.llm import LlmSettings
from botmux.content.wordings.items import NAME, Item
from botmux.content.wordings.ledger import Ledger
from botmux.content.wordings.sheet import ItemWordings
from botmux.errors import BotmuxError
from botmux.llm.batches import Surroundings, batches
from botmux.llm.client import Llm
from botmux.llm.prompts import NEAR_MISSES, teaching_prompt
from botmux.llm.replies import wordings_in
from botmux.messages import tr

_RETRIES = 4
# A model that gives this many useless replies in a row cannot do the job, and more requests would only cost money.
_USELESS_REPLIES = 8


@dataclass
class Tally:
    due: int
    done: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __str__(self) -> str:
        return tr("{done:,} of {due:,} items, {input_tokens:,} tokens in and {output_tokens:,} out", **vars(self))


class Enrichment:
    def __init__(
        self,
        root: Path,
        items: Sequence[Item],
        settings: LlmSettings,
        languages: Sequence[str],
        progress: Callable[[str], None],
    ) -> None:
        self._root, self._items, self._settings = root, items, settings
        self._languages, self._progress = languages, progress
        due = Ledger(root).due(items)
        self._waiting, self._surroundings = deque(batches(due)), Surroundings(items)
        self._useless, self._stopped, self.tally = 0, False, Tally(len(due))

    async def run(self) -> None:
        if (ledger := Ledger(self._root)).retire(self._items):
            ledger.save()
        if not self.tally.due:
            return
        counts = {"due": self.tally.due, "count": len(self._items)}
        self._progress(tr("sending {due:,} of {count:,} items to {url}", url=self._settings.url, **counts))
        async with aclosing(Llm(self._settings, self._settings.timeout, _RETRIES)) as llm:
            workers = (self._work(llm) for _ in range(self._settings.parallel))
            outcomes = await asyncio.gather(*workers, return_exceptions=True)
        for failure in filter(None, outcomes):
            raise failure

    def stop(self) -> None:
        """The requests under way are paid for, so they are still waited for and saved."""
        self._stopped = True

    async def _work(self, llm: Llm) -> None:
        try:
            while self._waiting and not self._stopped:
                await self._send(llm, self._waiting.popleft())
        except Exception:
            self.stop()
            raise

    async def _send(self, llm: Llm, batch: Sequence[Item]) -> None:
        count, languages = self._settings.wordings, self._languages
        reply = await llm.ask(teaching_prompt(batch, self._surroundings.of(batch), languages, count))
        self.tally.input_tokens += reply.input_tokens
        self.tally.output_tokens += reply.output_tokens
        found, written, left = wordings_in(reply.text), [], []
        for number, item in enumerate(batch, 1):
            asked, missed = found.get(number, ([], []))
            # A column's wording must have the NAME placeholder, and no other item's may.
            if asked := [text for text in asked if (NAME in text) == bool(item.names)][: 2 * count * len(languages)]:
                missed = [text for text in missed if item.names or NAME not in text]
                written.append(ItemWordings(item, asked, missed[: 2 * NEAR_MISSES * len(languages)]))
            else:
                left.append(item)
        if written:
            self._save(written)
        self.tally.done += len(written)
        self._useless = 0 if written else self._useless + 1
        self._progress(str(self.tally))
        if self._useless >= _USELESS_REPLIES:
            raise BotmuxError(
                tr("{model} keeps replying with no wordings. Try a stronger model.", model=self._settings.model)
            )
        # A reply that was cut off, or that lost its way, may do better with fewer items.
        if len(batch) > 1:
            self._waiting += filter(None, (left[: len(left) // 2], left[len(left) // 2 :]))

    def _save(self, written: Sequence[ItemWordings]) -> None:
        ledger = Ledger(self._root)
        ledger.add(written, self._items, f"model: {self._settings.model}")
        ledger.save()
