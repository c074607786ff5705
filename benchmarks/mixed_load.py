"""Times a pack's stored questions alone, and while 16 callers keep the server busy with messages that it is unsure of.

The unsure messages are the test cases that get no answer.
"""

import asyncio
import random
import sys
import tempfile
import time
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import uvloop
from measuring import callers, product
from measuring.load import CALLERS, Ask, percentile
from measuring.processes import CommandError
from measuring.report import Results, Row, add_out, progress, table

from botmux.cli.options import count
from botmux.content.entries import read_entries
from botmux.content.files.folder import BotFolder
from botmux.errors import BotmuxError
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED

_COLUMNS = {
    "pack": "Pack",
    "turns": "Turns",
    "count": "Count",
    "p50_ms": "Median, ms",
    "p99_ms": "99th, ms",
}
_CASES_TRIED = 200
# Back to back, the stored questions could all fall within one slow turn.
_PAUSE_SECONDS = 0.01


async def _timed(ask: Ask, text: str) -> float:
    sent = time.perf_counter()
    await ask(text)
    return 1e3 * (time.perf_counter() - sent)


async def _one_by_one(ask: Ask, texts: Sequence[str]) -> list[float]:
    times = []
    for text in texts:
        await asyncio.sleep(_PAUSE_SECONDS)
        times.append(await _timed(ask, text))
    return times


async def _measure(port: int, stored: Sequence[str], messages: Sequence[str]) -> dict[str, list[float]]:
    async with callers.unary(port) as ask:
        unsure = [text for text in messages if (await ask(text)).outcome in (OUTCOME_CLARIFY, OUTCOME_DECLINED)]
        if not unsure:
            raise BotmuxError("every test case got an answer, so there is no unsure message to send.")
        # Once unmeasured, so that both measurements find the server's caches warm.
        for text in set(stored):
            await ask(text)
        alone, slow = await _one_by_one(ask, stored), []
        # Each is numbered, since the server caches its models' outputs for a message that it has seen.
        waiting = (f"{text} {number}" for number, text in enumerate(cycle(unsure)))
        under_way, done = asyncio.Barrier(CALLERS + 1), asyncio.Event()

        async def keep_busy() -> None:
            async with callers.unary(port) as own:
                await own(next(waiting))
                await under_way.wait()
                while not done.is_set():
                    slow.append(await _timed(own, next(waiting)))

        async with asyncio.TaskGroup() as group:
            for _ in range(CALLERS):
                group.create_task(keep_busy())
            await under_way.wait()
            busy = await _one_by_one(ask, stored)
            done.set()
    return {"Stored questions, alone": alone, "Stored questions, under load": busy, "The unsure messages": slow}


def _rows(pack: Path, questions: int) -> list[Row]:
    entries = read_entries(BotFolder(pack / "bot", lambda line: None), "faq")
    if not entries:
        raise BotmuxError(f"{pack} has no FAQ, and so no stored questions.")
    stored = random.Random(0).choices([text for entry in entries for text in entry.questions], k=questions)
    messages = [case.text for case in product.sample_cases(pack / "test.jsonl", _CASES_TRIED)]
    with tempfile.TemporaryDirectory() as work:
        product.copy_content(pack / "bot", bot := Path(work, "bot"))
        progress("building")
        product.build(bot)
        progress("serving")
        with product.serving(bot) as running:
            measured = uvloop.run(_measure(running.port, stored, messages))
    return [
        {
            "pack": pack.name,
            "turns": turns,
            "count": len(ms),
            "p50_ms": percentile(ms, 50),
            "p99_ms": percentile(ms, 99),
        }
        for turns, ms in measured.items()
    ]


def main() -> str | None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("pack", metavar="PACK", type=Path)
    parser.add_argument("--questions", type=count, default=500, metavar="N", help="default: %(default)s")
    add_out(parser)
    options = parser.parse_args()
    results = Results(options.out, "mixed_load", ("pack", "turns"))
    try:
        for row in _rows(options.pack.resolve(), options.questions):
            results.add(row)
    except (BotmuxError, CommandError) as error:
        return f"error: {error}"
    print(table(_COLUMNS, results.rows()))
    return None


if __name__ == "__main__":
    sys.exit(main())
