"""Measures live edits.

    python benchmarks/live_edits.py quality PACK...   entries that are added live, beside the same ones built in
    python benchmarks/live_edits.py scale QUESTIONS   the CPU that edits, searches and suggestions take

A pack is a folder with bot/faq.csv and dev.jsonl.
"""

import asyncio
import json
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from itertools import accumulate
from pathlib import Path
from statistics import median

from botmux.admin.evaluation.dry_run import dry_replies
from botmux.building.build import build
from botmux.content.editing.editor import Editor
from botmux.content.editing.review import Search
from botmux.content.entries import filed_of, read_entries
from botmux.content.exporting import entry_table
from botmux.content.files.folder import BotFolder
from botmux.content.files.writing import write_table
from botmux.router.deployment import Deployment
from botmux.runtime.release.store import Release
from botmux.runtime.wiring.assistant import open_assistant
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED
from botmux.v1.bot_pb2 import CompleteRequest
from botmux.v1.content_pb2 import Entry, ListEntriesRequest

HELD_OUT = 0.2
CASES = 600


def built(root: Path, entries: Sequence[Entry]) -> Release:
    write_table(root / "faq.csv", *entry_table(entries))
    return build(root, lambda _: None, lambda _: None)


async def report(label: str, deployment: Deployment, cases: Sequence[tuple[str, str]], held: set[str]) -> None:
    started = time.process_time()
    replies = await dry_replies(deployment, [(text, {}) for text, _ in cases])
    line = f"  {label:20}{1e3 * (time.process_time() - started) / len(cases):6.2f} ms"
    given = [reply.candidates[0].id if reply.outcome == OUTCOME_ANSWERED else "" for reply in replies]
    for name, wanted in (("held out", True), ("others", False)):
        pairs = [(got, case[1]) for got, case in zip(given, cases, strict=True) if (case[1] in held) == wanted]
        right, wrong = sum(got == want for got, want in pairs), sum(got not in ("", want) for got, want in pairs)
        line += f" | {len(pairs)} {name}: right {right / len(pairs):5.1%}, wrong {wrong / len(pairs):5.1%}"
    print(line)


async def compare(whole: Release, without: Release, held: Sequence[Entry], cases: Sequence[tuple[str, str]]) -> None:
    ids = {entry.id for entry in held}
    async with open_assistant(without) as assistant:
        deployment = assistant.conversations.traffic.stable
        await report("built without them", deployment, cases, ids)
        await Editor(assistant.loader.edits, lambda: without).put("faq", lambda _: held)
        await report("added live", deployment, cases, ids)
    async with open_assistant(whole) as assistant:
        deployment, editor = assistant.conversations.traffic.stable, Editor(assistant.loader.edits, lambda: whole)
        await report("built with them", deployment, cases, ids)
        for entry in held:
            await editor.delete("faq", entry.id)
        await report("deleted live", deployment, cases, ids)


def quality(pack: Path, scratch: Path) -> None:
    chance = random.Random(0)
    entries = list(filed_of(read_entries(BotFolder(pack / "bot", lambda _: None), "faq")).entries.values())
    held = chance.sample(entries, round(HELD_OUT * len(entries)))
    rows = [json.loads(line) for line in (pack / "dev.jsonl").read_text("utf-8").splitlines()]
    cases = [(row["text"], row.get("id") or "") for row in chance.sample(rows, min(CASES, len(rows)))]
    shutil.copytree(pack / "bot", root := scratch / pack.name, dirs_exist_ok=True)
    whole, without = built(root, entries), built(root, [entry for entry in entries if entry not in held])
    print(pack.name)
    asyncio.run(compare(whole, without, held, cases))


async def timed(label: str, calls: Sequence[Callable[[], Awaitable[object]]]) -> None:
    spent = []
    for call in calls:
        started = time.process_time()
        await call()
        spent.append(1e3 * (time.process_time() - started))
    print(f"{label:20} first {spent[0]:8.1f} ms, then median {median(spent[1:]):7.2f}, most {max(spent[1:]):7.2f}")


async def time_all(release: Release, questions: Sequence[str]) -> None:
    async with open_assistant(release) as assistant:
        editor, search = Editor(assistant.loader.edits, lambda: release), Search()
        faq = assistant.conversations.traffic.stable.bots["faq"]
        typed = [CompleteRequest(text=q[start:end], limit=5) for q in questions for start, end in ((0, 2), (5, 18))]
        await timed("suggest", [lambda request=request: faq.complete(request) for request in typed])
        new = [Entry(questions=[f"{question} again"], answers=["Yes."]) for question in questions]
        await timed("add an entry", [lambda entry=entry: editor.add("faq", entry) for entry in new])
        sheet = await editor.sheet("faq")
        sought = [ListEntriesRequest(query=question[:12]) for question in questions]
        await timed("search", [lambda one=one: asyncio.to_thread(search.ids, sheet, one) for one in sought])


def scale(count: int, scratch: Path) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(3, 9))) for _ in range(20_000)]
    often = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    questions = [" ".join(chance.choices(words, cum_weights=often, k=8)) for _ in range(count)]
    entries = [Entry(id=f"e{n}", questions=[text], answers=[f"Answer {n}."]) for n, text in enumerate(questions)]
    asyncio.run(time_all(built(scratch, entries), chance.sample(questions, 50)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for argument in sys.argv[2:]:
            quality(Path(argument), Path(folder)) if sys.argv[1] == "quality" else scale(int(argument), Path(folder))
