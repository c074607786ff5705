"""Changes cells of a CSV or TSV file. Its other lines, its encoding and its line ends stay as they are."""

import codecs
import csv
import io
import re
from collections.abc import Iterator

from botmux.content.files.delimited import csv_rows
from botmux.content.files.folder import best_decoding
from botmux.content.files.writing import guarded
from botmux.content.sheets.merging import Patch

_NUMBER = re.compile(r"[-+]?[\d.,]+")


def _records(text: str, separator: str) -> Iterator[str]:
    """The text of each row, which has several lines where a cell does."""
    lines, start = io.StringIO(text, newline="").readlines(), 0
    reader = csv_rows(text, separator, strict=False)
    for _ in reader:
        yield "".join(lines[start : reader.line_num])
        start = reader.line_num


def _encoded(text: str, source: bytes) -> bytes:
    """In the file's own encoding if it still reads the same in that, and else in UTF-8 with Excel's BOM."""
    encoding = match.encoding if (match := best_decoding(source)) else "utf_8"
    needs_bom = source.startswith(codecs.BOM_UTF8) or (source.isascii() and not text.isascii())
    data = text.encode(encoding, "replace")
    return data if not needs_bom and str(best_decoding(data)) == text else text.encode("utf-8-sig")


def patched_text(source: bytes, separator: str, patch: Patch) -> bytes:
    text, rows = str(best_decoding(source)), patch.grid.worksheet.rows
    records, ending = list(_records(text, separator)), "\r\n" if "\r\n" in text else "\n"
    records[-1] = records[-1].rstrip("\r\n") + ending
    records += [""] * len(patch.added)
    width = max(patch.grid.places.values()) + 1
    changed = {row: [*(rows[row] if row < len(rows) else ())] for row, _ in patch.cells}
    for (row, column), cell in patch.cells.items():
        changed[row] += [""] * (width - len(changed[row]))
        changed[row][column] = cell if _NUMBER.fullmatch(cell) else guarded(cell)
    for row, cells in changed.items():
        # Excel may split at another separator than the file's, and would then run what follows it.
        quoting = csv.QUOTE_ALL if any(re.search("[,;\t] *[-=+@]", cell) for cell in cells) else csv.QUOTE_MINIMAL
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(cells)  # type: ignore[arg-type]
        records[row] = line.getvalue().removesuffix("\r\n") + ending
    return _encoded("".join(record for row, record in enumerate(records) if row not in patch.removed), source)
