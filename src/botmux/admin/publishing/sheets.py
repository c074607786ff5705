"""Writes changes to the cells of wide sheets into a draft."""

from collections.abc import Sequence

from botmux.admin.publishing.drafts import StoredDraft
from botmux.admin.publishing.files import writable_path
from botmux.content.files.writing import replace_file
from botmux.content.sheets.browsing import grid_of, open_sheet, sheets_in
from botmux.content.sheets.delimited import patched_text
from botmux.content.sheets.grid import WideSheet
from botmux.content.sheets.merging import Patch
from botmux.content.sheets.workbook import WorksheetChanges, patched_workbook, recalculated
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.v1.console_pb2 import CreateDraftRequest, Draft


def _patched(sheet: WideSheet, patches: Sequence[Patch]) -> bytes:
    file = sheet.file
    if not sheet.writable:
        raise BotmuxError(
            tr("{file} has the old .xls format, which cannot be changed here. Save it as .xlsx.", file=file.name)
        )
    if file.separator:
        return patched_text(file.path.read_bytes(), file.separator, patches[0])
    changes = (
        WorksheetChanges(
            one.grid.worksheet, one.cells, one.added, one.removed, one.grid.typical_row, parses_values=True
        )
        for one in patches
    )
    data = patched_workbook(file.path.read_bytes(), changes)
    return recalculated(data, file.name) if any(one.formulas for one in file.worksheets) else data


def change_rows(stored: StoredDraft, draft: Draft) -> None:
    """Writes the changes into the draft's copy of each sheet, or fills in the draft's conflicts and raises."""
    changes = CreateDraftRequest.FromString(stored.rows.read_bytes()).rows
    settings = sheets_in(stored.content) if changes else {}
    sheets = {file: open_sheet(stored.content, file, settings) for file in {change.file for change in changes}}
    patches = {grid: Patch(grid) for sheet in sheets.values() for grid in sheet.grids.values()}
    # Removals come first, so that a row can be removed and written anew.
    for index, change in sorted(enumerate(changes), key=lambda pair: not pair[1].remove):
        if conflict := patches[grid_of(sheets[change.file], change.worksheet)].merge(change):
            conflict.index = index
            draft.conflicts.append(conflict)
    if draft.conflicts:
        raise BotmuxError(tr("someone else has changed {count:,} of these rows meanwhile.", count=len(draft.conflicts)))
    for file, sheet in sheets.items():
        if made := [patches[grid] for grid in sheet.grids.values() if not patches[grid].is_empty]:
            writable_path(stored.root, file)
            replace_file(stored.content / file, _patched(sheet, made))  # In place of the link, never through it.
            if file not in (*draft.added_files, *draft.replaced_files):
                draft.replaced_files.append(file)
