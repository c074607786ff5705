"""Finds the wide sheets of a bot folder, and gives their rows a page at a time."""

from functools import lru_cache
from pathlib import Path, PurePosixPath

from botmux.content.editing.review import query_words
from botmux.content.files.folder import BotFolder
from botmux.content.settings.kg import SheetSettings
from botmux.content.settings.reading import read_settings
from botmux.content.sheets.grid import Grid, WideSheet
from botmux.errors import NotFoundError
from botmux.messages import tr
from botmux.v1.sheets_pb2 import GetSheetRequest, GetSheetResponse

_PAGE = 50


def sheets_in(root: Path) -> dict[str, SheetSettings]:
    """Each wide sheet's settings, by its file's actual name, which bot.yaml may spell in another case."""
    folder = BotFolder(root, lambda line: None)
    named = ((PurePosixPath(sheet.file.replace("\\", "/")), sheet) for sheet in read_settings(folder).kg.sheets)
    return {
        folder.name_of(p): sheet
        for name, sheet in named
        for p in folder.find(str(name.with_suffix("")), (name.suffix,))
    }


@lru_cache(maxsize=2)
def _read(root: Path, file: str, settings: SheetSettings, version: object) -> WideSheet:
    """`version` is only a part of the cache's key."""
    return WideSheet(BotFolder(root, lambda line: None), root / file, settings)


def open_sheet(root: Path, file: str, sheets: dict[str, SheetSettings]) -> WideSheet:
    """A large workbook takes seconds to read, so it is kept until the file changes."""
    if file not in sheets:
        raise NotFoundError(tr("kg.sheets in bot.yaml names no file {file}.", file=file[:300]))
    stat = (root / file).stat()
    return _read(root, file, sheets[file], (stat.st_ino, stat.st_mtime_ns, stat.st_size))


def grid_of(sheet: WideSheet, worksheet: str) -> Grid:
    if worksheet and worksheet not in sheet.grids:
        raise NotFoundError(
            tr("{file} has no table on a worksheet {worksheet}.", file=sheet.file.name, worksheet=worksheet[:100])
        )
    return sheet.grids[worksheet or next(iter(sheet.grids))]


def sheet_page(root: Path, request: GetSheetRequest) -> GetSheetResponse:
    if not (sheets := sheets_in(root)):
        return GetSheetResponse()
    sheet = open_sheet(root, request.file or next(iter(sheets)), sheets)
    grid = grid_of(sheet, request.worksheet)
    rows = grid.rows_with(query_words(request.query))
    return GetSheetResponse(
        files=sheets,
        file=sheet.file.name,
        worksheets=sheet.grids,
        worksheet=grid.worksheet.place.sheet,
        columns=grid.columns(),
        subject=grid.subject,
        rows=map(grid.row, rows[request.offset : request.offset + _PAGE]),
        total=len(rows),
        writable=sheet.writable,
    )
