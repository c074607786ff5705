"""The CPU time of showing and changing a large price list, as the console's Sheets page does.

python benchmarks/sheet_cells.py [--rows 20000]
"""

import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import openpyxl
from formualizer import recalculate_xlsx_file

from botmux.admin.publishing.drafts import store_draft
from botmux.admin.publishing.sheets import change_rows
from botmux.content.sheets.browsing import sheet_page
from botmux.v1.sheets_pb2 import GetSheetRequest, RowChange

SETTINGS = "kg: {sheets: [{file: prices.xlsx, subject: Product, columns: [Price, Colour, Stock]}]}"


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"{name}: {time.process_time() - started:.3f} s")


def write_sheet(path: Path, rows: int) -> None:
    sheet = (book := openpyxl.Workbook()).worksheets[0]
    sheet.append(["Product", "Cost", "Price", "Colour", "Stock", "Notes"])
    for row in range(2, rows + 2):
        sheet.append([f"Part {row}", row / 10, f"=ROUND(B{row}*1.35,2)", "white", row % 50, f"Shelf {row % 90}"])
        sheet[f"C{row}"].number_format = '"$"#,##0.00'
    book.save(path)
    recalculate_xlsx_file(str(path))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as temporary:
        (root := Path(temporary)).joinpath("bot.yaml").write_text(SETTINGS)
        write_sheet(root / "prices.xlsx", rows)
        for name, query in (("first page", ""), ("another page", ""), ("first search", "part"), ("another", "part 1")):
            with timed(name):
                page = sheet_page(root, GetSheetRequest(query=query))
        changes = [RowChange(file=page.file, before=row, cells={"Cost": "5"}) for row in page.rows]
        stored = store_draft(root, [], [], rows=[*changes, RowChange(file=page.file, cells={"Product": "New"})])
        with timed(f"writing {len(changes) + 1} rows into a draft"):
            change_rows(stored, stored.read())


if __name__ == "__main__":
    main()
