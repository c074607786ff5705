"""Splits the text of a CSV or TSV file into rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from botmux.errors import ContentError, Place
from botmux.messages import Lazy, tr

if TYPE_CHECKING:
    from _csv import Reader

MAX_CELL_CHARACTERS = 100_000
SEPARATORS = ",\t;|，"
_HOW_TO_QUOTE = Lazy('Inside quotes, write " as "".')
_ENDS_IN_A_NUMBER = re.compile(r"[\d¼-¾] ?\Z")


def csv_rows(text: str, separator: str, strict: bool) -> "Reader":
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict, skipinitialspace=True)


def lenient_rows(text: str, separator: str) -> Iterator[list[str]]:
    """The rows up to the first CSV error, which is enough to try a separator."""
    with suppress(csv.Error):
        yield from csv_rows(text, separator, strict=False)


def _may_hold_rows(cell: str, separator: re.Pattern[str]) -> bool:
    """Whether an unclosed quote may have swallowed rows. A later inch sign, as in 30", makes such a file parse."""
    return "\n" in cell and bool(_ENDS_IN_A_NUMBER.search(cell[-2:]) and separator.search(cell))


def checked_rows(text: str, separator: str, file: str, warn: Callable[[str], None]) -> Iterator[list[str]]:
    # A comma before a space, or as in 1,000, is taken for prose, unless the header has spaces after its separators.
    spaced = f"{separator} " in text.partition("\n")[0]
    between_cells = re.compile(re.escape(separator) + ("" if spaced else r"(?! |(?<=\d,)\d{3}\b)"))
    number = 0
    try:
        for number, row in enumerate(csv_rows(text, separator, strict=True), 1):
            if cell := next((cell for cell in row if _may_hold_rows(cell, between_cells)), ""):
                problem = tr(
                    'a quote may not be closed: one cell takes in the lines up to {end}"', end=cell.split()[-1][-30:]
                )
                warn(
                    tr(
                        "{place}: {problem}. If those are rows, close the quote. {how_to_quote}",
                        place=Place(file, number),
                        problem=problem,
                        how_to_quote=_HOW_TO_QUOTE,
                    )
                )
            yield row
    except csv.Error:
        problem = tr(
            "a quote is not closed, or a cell is over {limit:,} characters. {how_to_quote}",
            limit=MAX_CELL_CHARACTERS,
            how_to_quote=_HOW_TO_QUOTE,
        )
        raise ContentError(Place(file, number + 1), problem) from None
