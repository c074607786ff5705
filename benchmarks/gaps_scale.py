"""The CPU time of listing gaps and suggestions on a large log, and the longest that it holds the event loop.

    python benchmarks/gaps_scale.py BOT PACK [--turns 1200000]

BOT is a built bot folder, whose own log is not touched. PACK's questions fill a new log. One turn in ten was declined,
and one in fifty has a chosen entry.
"""

import asyncio
import random
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable
from pathlib import Path
from typing import TypeVar

from gaps_feedback import questions_of

from botmux.admin.learning.learner import open_learner
from botmux.content.editing.editor import Editor
from botmux.runtime.stores.database import Database
from botmux.runtime.stores.location import Location
from botmux.runtime.wiring.assistant import open_assistant
from botmux.runtime.wiring.current import current_release
from botmux.runtime.wiring.loading import free_unused
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED
from botmux.v1.learning_pb2 import ListGapsRequest, ListSuggestionsRequest

Result = TypeVar("Result")


async def fill(database: Database, turns: int, questions: list[str], entries: list[str]) -> None:
    chance, start = random.Random(0), time.time() - turns
    await database.run_many(
        "INSERT INTO turns (id, session_id, at, text, outcome, caller, end_user, reply, metadata, confidence, picked)"
        " VALUES ($1, $1, $2, $3, $4, '', '', '', '{}', 0, 0)",
        (
            (f"{n:09}", start + n, chance.choice(questions), OUTCOME_ANSWERED if n % 10 else OUTCOME_DECLINED)
            for n in range(turns)
        ),
    )
    await database.run_many(
        "INSERT INTO feedback VALUES ($1, 0, $1, '', '', 0, 'faq', $2)",
        ((f"{n:09}", chance.choice(entries)) for n in range(0, turns, 50)),
    )


async def timed(name: str, work: Awaitable[Result]) -> Result:
    task, started, longest = asyncio.ensure_future(work), time.process_time(), 0.0
    while not task.done():
        before = time.thread_time()
        await asyncio.sleep(0.001)
        longest = max(longest, time.thread_time() - before)
    print(
        f"{name}: {time.process_time() - started:.2f} s of CPU, and the loop held for {1000 * longest:.0f} ms at most"
    )
    return task.result()


async def run(options: Namespace, state: Path) -> None:
    release = current_release(options.bot)
    async with (
        open_assistant(release, Location(state)) as assistant,
        open_learner(assistant, lambda: release, serving=False) as learner,
    ):
        entries = list((await Editor(assistant.loader.edits, lambda: release).sheet("faq")).entries)
        await fill(assistant.conversations.stores.database, options.turns, list(questions_of(options.pack)), entries)
        free_unused()
        for name in ("gaps, the first time", "gaps, again"):
            await timed(name, learner.list_gaps(ListGapsRequest()))
        await timed("suggestions", learner.list_suggestions(ListSuggestionsRequest()))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("bot", type=Path)
    parser.add_argument("pack", type=Path)
    parser.add_argument("--turns", type=int, default=1_200_000)
    with tempfile.TemporaryDirectory() as state:
        asyncio.run(run(parser.parse_args(), Path(state)))


if __name__ == "__main__":
    main()
