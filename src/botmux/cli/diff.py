"""botmux diff"""

import asyncio
import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from botmux.admin.evaluation.changes import KINDS, Change, ReplayQuestion, changes, logged_questions, questions_of_file
from botmux.cli.options import add_state, count
from botmux.cli.printing import print_line, shortened
from botmux.cli.staff import stores_of
from botmux.errors import BotmuxError
from botmux.messages import labelled, tr
from botmux.runtime.release.store import Release, ReleaseStore, bot_folder_of
from botmux.runtime.wiring.current import release_to_test, upgraded


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr("Exits with 1 if any answer differs. Nothing is stored, and no action runs.")
    parser.add_argument(
        "old", metavar="OLD", help=tr("a release's id or folder, or a bot folder for its current release")
    )
    parser.add_argument(
        "new", metavar="NEW", help=tr("a release's id or folder, or a bot folder for its present files")
    )
    parser.add_argument(
        "--cases", type=Path, metavar="FILE", help=tr("a table of questions, or JSONL (default: the log)")
    )
    parser.add_argument(
        "--limit", type=count, default=2000, metavar="N", help=tr("logged questions (default: %(default)s)")
    )
    parser.add_argument(
        "--bot", type=Path, metavar="DIR", help=tr("whose releases and log (default: as OLD or NEW says)")
    )
    parser.add_argument("--json", action="store_true", help=tr("one JSON object a line"))
    add_state(parser)


def _release(name: str, options: Namespace, live: bool = False) -> Release:
    if not (path := Path(name)).is_dir():
        return upgraded(options.folder, ReleaseStore(options.folder).named(name))
    if live and (current := ReleaseStore(path).current()):
        return upgraded(path, current)
    return release_to_test(path, options.state)


async def _questions(options: Namespace) -> list[ReplayQuestion]:
    if options.cases:
        return questions_of_file(options.cases)
    async with stores_of(options) as stores:
        if asked := await logged_questions(stores.database, options.limit):
            return asked
    raise BotmuxError(
        tr("the log of {folder} has no questions yet. Name a file of them with --cases.", folder=options.folder)
    )


def _show(change: Change) -> None:
    times = tr(" (asked {times:,} {times:time|times})", times=change.asked.times) * (change.asked.times > 1)
    print_line(labelled(KINDS[change.kind], change.asked.text + times))
    for sign, said in (("-", change.before), ("+", change.after)):
        print_line(f"  {sign} {shortened(said)}")


def run(options: Namespace) -> bool:
    folders = [bot_folder_of(Path(name)) for name in (options.old, options.new) if Path(name).is_dir()]
    options.folder = options.bot or next(iter(folders), Path())
    old, new = _release(options.old, options, live=True), _release(options.new, options)
    asked = asyncio.run(_questions(options))
    found = asyncio.run(changes(old, new, asked, options.state))
    for change in found:
        if options.json:
            fields = {"text": change.asked.text, "times": change.asked.times, "change": change.kind}
            print(json.dumps(fields | {"old": change.before, "new": change.after}))
        else:
            _show(change)
    if not options.json:
        counts = Counter(change.kind for change in found)
        kinds = "".join(tr(", {count:,} {kind}", count=count, kind=KINDS[kind]) for kind, count in counts.most_common())
        print(
            tr(
                "{old} → {new}: of {count:,} {count:question|questions}, {same:,} the same{kinds}",
                old=old.id,
                new=new.id,
                count=len(asked),
                same=len(asked) - len(found),
                kinds=kinds,
            )
        )
    return bool(found)
