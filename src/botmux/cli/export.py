"""botmux export"""

import asyncio
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from botmux.admin.publishing.files import keep_replaced, new_change_id
from botmux.cli.options import add_folder, add_state
from botmux.content.editing.entries import EDITABLE
from botmux.content.editing.log import read_edits
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.editing.other_columns import entries_for_staff
from botmux.content.entries import filed_of, read_entries
from botmux.content.exporting import sheet_table
from botmux.content.files.folder import WORKBOOK_SUFFIXES, BotFolder
from botmux.content.files.writing import replace_file, table_bytes
from botmux.content.updating.files import updated_sheets
from botmux.errors import BotmuxError, warn
from botmux.messages import tr
from botmux.runtime.release.store import WORK_FOLDER, Release, is_release
from botmux.runtime.wiring.current import location_of
from botmux.v1.content_pb2 import Edit


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr(
        "It writes the FAQ and chit-chat. A sheet that it replaces is kept in {work_folder}/replaced.",
        work_folder=WORK_FOLDER,
    )
    add, formats = parser.add_argument, ("csv", "xlsx")
    add_folder(parser, tr("a bot folder, or one release's folder"))
    add(
        "out", metavar="OUT", type=Path, nargs="?", help=tr("the folder to write to (default: DIR, where it has edits)")
    )
    add("--format", choices=formats, help=tr("default: that of the sheet that is there, else csv"))
    add("--keep-edits", action="store_true", help=tr("replace DIR's sheets even where they clash with an edit"))
    add_state(parser)


def _sheet(root: Path, bot: str, edits: Sequence[Edit]) -> MergedEntries:
    """Reads the files rather than the release, so that a change that has not been built yet is not lost."""
    if is_release(root):
        return entries_for_staff(Release.open(root), bot).sheet(edits)
    return MergedEntries(bot, filed_of(read_entries(BotFolder(root, warn), bot)), edits)


def _write(sheet: MergedEntries, out: Path, form: str | None) -> None:
    old = BotFolder(out, warn).find(sheet.bot)
    usual = "xlsx" if old and old[0].suffix.lower() in WORKBOOK_SUFFIXES else "csv"
    updated, plain = updated_sheets(sheet, out, old, form), out / f"{sheet.bot}.{form or usual}"
    made = updated or {plain: table_bytes(plain.suffix, *sheet_table(sheet))}
    kept = keep_replaced(out, [file.name for file in old], new_change_id())
    more = "" if updated else tr(", with any other columns")
    for file in old:
        print(tr("{name} is kept as {kept}{more}.", name=file.name, kept=kept / file.name, more=more))
    for path, data in made.items():
        replace_file(path, data)
    for file in old:
        if not any(map(file.samefile, made)):
            file.unlink()
    edited = sum(map(sheet.is_edited, sheet.merged))
    print(
        tr(
            "{names}: {count:,} {count:entry|entries}, {edited:,} edited or deleted",
            names=list(map(str, made)),
            count=len(sheet.entries),
            edited=edited,
        )
    )


def run(options: Namespace) -> None:
    root, out = options.folder, options.out or options.folder
    if is_release(out):
        raise BotmuxError(tr("a release's folder is never written to. Name another folder after it."))
    if options.state and not options.state.is_dir():
        raise BotmuxError(tr("--state is not a folder. Give it as it was given to botmux serve."))
    edits, in_place = asyncio.run(read_edits(location_of(root, options.state))), out.resolve() == root.resolve()
    sheets = [_sheet(root, bot, edits) for bot in EDITABLE]
    clashes = [(sheet.name_of(entry_id), clash) for sheet in sheets for entry_id, clash in sheet.clashes.items()]
    for entry, clash in clashes:
        warn(tr('a live edit clashes with the file over "{entry}": {clash}.', entry=entry, clash=clash))
    if clashes and in_place and not options.keep_edits:
        raise BotmuxError(tr("nothing was written. Settle the clashes in the console, or add --keep-edits."))
    wanted = [sheet for sheet in sheets if (sheet.pending if in_place else sheet.entries)]
    out.mkdir(parents=True, exist_ok=True)
    for sheet in wanted:
        _write(sheet, out, options.format)
    if not wanted:
        what = tr("no edit that its sheets lack") if in_place else tr("no FAQ or chit-chat")
        print(tr("Nothing to write: {root} has {what}.", root=root, what=what))
