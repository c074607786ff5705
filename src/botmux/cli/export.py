"""botmux export"""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from botmux.admin.publishing.files import keep_replaced, new_change_id
from botmux.cli.options import add_folder, add_state
from botmux.content.editing.entries import EDITABLE
from botmux.content.editing.log import read_edits
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.editing.release_entries import ReleaseEntries
from botmux.content.entries import filed_of, read_entries
from botmux.content.exporting import sheet_table
from botmux.content.files.folder import BotFolder
from botmux.content.files.writing import write_table
from botmux.errors import BotmuxError
from botmux.runtime.release.store import WORK_FOLDER, Release, is_release
from botmux.runtime.wiring.current import location_of
from botmux.v1.content_pb2 import Edit


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = f"It writes the FAQ and chit-chat. A sheet that it replaces is kept in {WORK_FOLDER}/replaced."
    add, formats = parser.add_argument, ("csv", "xlsx")
    add_folder(parser, "a bot folder, or one release's folder")
    add("out", metavar="OUT", type=Path, nargs="?", help="the folder to write to (default: DIR, where it has edits)")
    add("--format", choices=formats, help="default: xlsx in the place of a workbook, else csv")
    add("--keep-edits", action="store_true", help="replace DIR's sheets even where they clash with an edit")
    add_state(parser)


def _warn(line: str) -> None:
    print(f"warning: {line}", file=sys.stderr)


def _sheet(root: Path, bot: str, edits: Sequence[Edit]) -> MergedEntries:
    """Reads the files rather than the release, so that a change that has not been built yet is not lost."""
    if is_release(root):
        return ReleaseEntries.of(Release.open(root), bot).sheet(edits)
    return MergedEntries(bot, filed_of(read_entries(BotFolder(root, _warn), bot, one_answer=bot == "faq")), edits)


def _write(sheet: MergedEntries, out: Path, form: str | None) -> None:
    old = BotFolder(out, _warn).find(sheet.bot)
    usual = "xlsx" if old and old[0].suffix.lower() in (".xlsx", ".xls") else "csv"
    path = out / f"{sheet.bot}.{form or usual}"
    kept = keep_replaced(out, [file.name for file in old], new_change_id())
    for file in old:
        print(f"{file.name} is kept as {kept / file.name}, with any columns that botmux does not read.")
    write_table(path, *sheet_table(sheet))
    for file in old:
        if not file.samefile(path):
            file.unlink()
    print(f"{path}: {len(sheet.entries):,} entries, {sum(map(sheet.is_edited, sheet.merged)):,} edited or deleted")


def run(options: Namespace) -> None:
    root, out = options.folder, options.out or options.folder
    if is_release(out):
        raise BotmuxError("a release's folder is never written to. Name another folder after it.")
    if options.state and not options.state.is_dir():
        raise BotmuxError("--state is not a folder. Give it as it was given to botmux serve.")
    edits, in_place = asyncio.run(read_edits(location_of(root, options.state))), out.resolve() == root.resolve()
    sheets = [_sheet(root, bot, edits) for bot in EDITABLE]
    clashes = [f"{sheet.bot} {entry_id}: {clash}" for sheet in sheets for entry_id, clash in sheet.clashes.items()]
    for clash in clashes:
        _warn(f"a live edit clashes with the file over {clash}.")
    if clashes and in_place and not options.keep_edits:
        raise BotmuxError("nothing was written. Settle the clashes in the console, or add --keep-edits.")
    wanted = [sheet for sheet in sheets if (sheet.pending if in_place else sheet.entries)]
    out.mkdir(parents=True, exist_ok=True)
    for sheet in wanted:
        _write(sheet, out, options.format)
    if not wanted:
        print(f"Nothing to write: {root} has {'no edit that its sheets lack' if in_place else 'no FAQ or chit-chat'}.")
