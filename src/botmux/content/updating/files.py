"""Brings the user's own sheets up to date, keeping their other columns, their order and their other worksheets."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from botmux.content.columns import COLUMNS
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.entries import filed_of, read_entries
from botmux.content.exporting import lasting_entries, single_cells
from botmux.content.files.folder import BotFolder
from botmux.content.updating.patched_sheet import PatchedSheet, Row
from botmux.content.updating.rows import update_rows
from botmux.content.updating.saving import delimited_bytes, workbook_bytes
from botmux.content.updating.sheet_file import SheetFile
from botmux.errors import BotmuxError, ContentError, Place
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry


class _File(SheetFile):
    def __init__(self, folder: BotFolder, path: Path) -> None:
        super().__init__(folder, path, COLUMNS)
        self.sheets = {worksheet.place: PatchedSheet(worksheet, table) for worksheet, table in self.tables}

    def bytes_as(self, suffix: str) -> bytes:
        sheets = list(self.sheets.values())
        if suffix.lower() == ".xlsx":
            return workbook_bytes(self, sheets)
        return delimited_bytes(sheets[0], self.separator)


def _meaning(entry: Entry) -> object:
    texts = entry.questions[0], set(entry.questions), set(entry.answers)
    return texts, single_cells(entry)


def _check(
    root: Path, targets: Mapping[Path, Path], made: Mapping[Path, bytes], bot: str, wanted: Mapping[str, Entry]
) -> None:
    """People lay sheets out in more ways than can be foreseen, so the result is read back before it replaces one."""
    with TemporaryDirectory() as temporary:
        for path, target in targets.items():
            Path(temporary, target.name).write_bytes(made.get(target) or path.read_bytes())
        try:
            read = filed_of(read_entries(BotFolder(Path(temporary), lambda _: None), bot)).entries
        except BotmuxError:
            read = {}
    if {key: _meaning(one) for key, one in read.items()} != {key: _meaning(one) for key, one in wanted.items()}:
        raise BotmuxError(
            tr(
                "the layout of the {bot} sheet in {root} cannot take the edits. Export to another folder.",
                bot=bot,
                root=root,
            )
        )


def updated_files(
    root: Path,
    targets: Mapping[Path, Path],
    bot: str,
    wanted: Mapping[str, Entry],
    stamp: str,
    other_columns: Sequence[str] = (),
) -> dict[Path, bytes]:
    """`targets` maps each of the bot's sheets to its new path. Of its other columns, only those named are written."""
    folder = BotFolder(root, lambda _: None)
    entries = read_entries(folder, bot)
    files = [file for path in targets if (file := _File(folder, path)).sheets]
    if not (sheets := {place: sheet for file in files for place, sheet in file.sheets.items()}):
        return {}
    filed = filed_of(entries).entries
    places = {entry.id: entry.rows for entry in entries}
    for entry_id, old in filed.items():
        rows = [Row(sheets[Place(one.file, sheet=one.sheet)], one.number - 1) for one in places[entry_id]]
        if entry_id in wanted:
            update_rows(rows, old, wanted[entry_id], stamp, other_columns)
        else:
            for row in rows:
                row.remove()
    for entry in (entry for entry in wanted.values() if entry.id not in filed):
        update_rows([next(iter(sheets.values())).new_row()], Entry(), entry, stamp, other_columns)
    made = {targets[file.path]: file.bytes_as(targets[file.path].suffix) for file in files}
    _check(root, targets, made, bot, wanted)
    return made


def updated_sheets(sheet: MergedEntries, root: Path, old: Sequence[Path], form: str | None) -> dict[Path, bytes]:
    """The existing sheets with the entries written into them. Empty if they cannot be converted to `form`."""
    targets = {p: p.with_suffix(".xlsx") if p.suffix.lower() == ".xls" or form == "xlsx" else p for p in old}
    if len(set(targets.values())) < len(old) or (
        form and any(p.suffix.lower() != f".{form}" for p in targets.values())
    ):
        return {}
    try:
        return updated_files(root, targets, sheet.bot, lasting_entries(sheet), sheet.stamp, sheet.other_columns)
    except ContentError:  # The file is not a readable sheet of entries.
        return {}
