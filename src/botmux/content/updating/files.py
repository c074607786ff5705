"""Brings the user's own sheets up to date, keeping their other columns, their order and their other worksheets."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from botmux.content.editing.limits import limits_of
from botmux.content.entries import COLUMNS, filed_of, read_entries
from botmux.content.files.delimited import SEPARATORS, lenient_rows
from botmux.content.files.folder import WORKBOOK_SUFFIXES, BotFolder
from botmux.content.files.tables import Table, cleaned, read_table
from botmux.content.files.workbooks import read_workbook
from botmux.content.files.worksheet import Worksheet
from botmux.content.updating.patched_sheet import PatchedSheet, Row
from botmux.content.updating.rows import update_rows
from botmux.content.updating.saving import delimited_bytes, workbook_bytes
from botmux.errors import BotmuxError, Place
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry


class _File:
    def __init__(self, folder: BotFolder, path: Path) -> None:
        self.path, name, self.separator = path, folder.name_of(path), ""
        tables = {record.table.place.sheet: record.table for record in read_table(folder, path, COLUMNS)}
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            self.grids = read_workbook(path, name)
        else:
            self.grids = [self._split(folder.read_text(path), table) for table in tables.values()]
        with_rows = (grid for grid in self.grids if grid.place.sheet in tables)
        self.sheets = {grid.place: PatchedSheet(grid, tables[grid.place.sheet]) for grid in with_rows}

    def _split(self, text: str, table: Table) -> Worksheet:
        """By the separator that the header was found under."""
        for self.separator in SEPARATORS:
            rows = list(lenient_rows(text, self.separator))
            if any(list(map(cleaned, row)) == table.header for row in rows[: table.place.number]):
                break
        return Worksheet(Place(table.place.file), False, rows)

    def bytes_as(self, suffix: str) -> bytes:
        sheets = list(self.sheets.values())
        if suffix.lower() == ".xlsx":
            return workbook_bytes(self.path, self.grids, sheets)
        return delimited_bytes(sheets[0], self.separator)


def _meaning(entry: Entry) -> object:
    texts = entry.questions[0], set(entry.questions), set(entry.answers)
    return texts, list(entry.follow_ups), limits_of(entry), entry.urgent


def _check(
    root: Path, targets: Mapping[Path, Path], made: Mapping[Path, bytes], bot: str, wanted: Mapping[str, Entry]
) -> None:
    """People lay sheets out in more ways than can be foreseen, so the result is read back before it replaces one."""
    with TemporaryDirectory() as temporary:
        for path, target in targets.items():
            Path(temporary, target.name).write_bytes(made.get(target) or path.read_bytes())
        try:
            read = filed_of(read_entries(BotFolder(Path(temporary), lambda _: None), bot, bot == "faq")).entries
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
    root: Path, targets: Mapping[Path, Path], bot: str, wanted: Mapping[str, Entry], stamp: str
) -> dict[Path, bytes]:
    """`targets` maps each of the bot's sheets to its new path. The result is by new path. It has none with no rows."""
    folder = BotFolder(root, lambda _: None)
    entries = read_entries(folder, bot, bot == "faq")
    files = [file for path in targets if (file := _File(folder, path)).sheets]
    if not (sheets := {place: sheet for file in files for place, sheet in file.sheets.items()}):
        return {}
    filed = filed_of(entries).entries
    places = {entry.id: entry.rows for entry in entries}
    for entry_id, old in filed.items():
        rows = [Row(sheets[Place(one.file, sheet=one.sheet)], one.number - 1) for one in places[entry_id]]
        if entry_id in wanted:
            update_rows(rows, old, wanted[entry_id], stamp)
        else:
            for row in rows:
                row.remove()
    for entry in (entry for entry in wanted.values() if entry.id not in filed):
        update_rows([next(iter(sheets.values())).new_row()], Entry(), entry, stamp)
    made = {targets[file.path]: file.bytes_as(targets[file.path].suffix) for file in files}
    _check(root, targets, made, bot, wanted)
    return made
