"""Updates an entry's rows to a new version of it, changing as few cells as possible."""

from collections.abc import Sequence

from botmux.content.columns import TRANSLATION
from botmux.content.entries import SIMILAR_SEPARATOR, similar_questions
from botmux.content.exporting import single_cells
from botmux.content.updating.patched_sheet import Cell, Row
from botmux.language.detection import detect_language
from botmux.v1.content_pb2 import Entry

_SIMILAR = "similar question"


def _cells(rows: Sequence[Row], column: str) -> list[Cell]:
    return [cell for row in rows for cell in row.cells(column)]


def _another(rows: list[Row]) -> Row:
    rows.append(rows[-1].sheet.new_row())
    return rows[-1]


def _list_in(cell: Cell, questions: Sequence[str]) -> None:
    separator = SIMILAR_SEPARATOR.search(cell.text)
    cell.put((separator[0] if separator else "\n").join(questions))


def _update_questions(rows: list[Row], old: Sequence[str], new: Sequence[str]) -> None:
    wanted = {"", *new}
    single = [*_cells(rows, "question"), *_cells(rows, TRANSLATION.name)]
    freed = [cell for cell in single if cell.text not in wanted]
    for cell in freed:
        cell.put("")
    for cell in _cells(rows, _SIMILAR):
        if not wanted.issuperset(listed := similar_questions(cell.text)):
            _list_in(cell, [question for question in listed if question in wanted])
    if old[:1] != new[:1]:
        rows[0].put("question", new[0])
    present = {cell.text for cell in single}
    present.update(question for cell in _cells(rows, _SIMILAR) for question in similar_questions(cell.text))
    freed, lists = [cell for cell in reversed(freed) if not cell.text], rows[0].cells(_SIMILAR)
    for question in (question for question in new if question not in present):
        if freed:  # A rewording stays beside its row's notes.
            freed.pop().put(question)
        elif lists and not SIMILAR_SEPARATOR.search(question):
            cell = next((cell for cell in lists if not cell.text), lists[-1])
            _list_in(cell, [*similar_questions(cell.text), question])
        else:
            _another(rows).put("question", question)


def _update_answers(rows: list[Row], old: Sequence[str], new: Sequence[str]) -> None:
    gone, added = [answer for answer in old if answer not in new], [answer for answer in new if answer not in old]
    successors = {}
    for answer in gone:
        # One in the same language takes its place, since there may be a column for each.
        alike = [other for other in added if detect_language(other) == detect_language(answer)]
        successors[answer] = added.pop(added.index(alike[0]) if alike else 0) if added else ""
    for cell in _cells(rows, "answer"):
        cell.put(successors.get(cell.text, cell.text))
    for answer in added:
        empty = [cell for cell in rows[0].cells("answer") if not cell.text]
        (empty or _another(rows).cells("answer"))[0].put(answer)


def update_rows(rows: list[Row], old: Entry, new: Entry, stamp: str, other_columns: Sequence[str]) -> None:
    """Every row gets the id, which is what joins a row at the end of the sheet to the others."""
    _update_questions(rows, list(old.questions), list(new.questions))
    _update_answers(rows, list(old.answers), list(new.answers))
    for row in rows:
        row.put("id", new.id)
    before = single_cells(old)
    changed = {column: text for column, text in single_cells(new).items() if text != before[column]}
    for column, text in (changed | {"exported": stamp}).items():
        for row in rows:
            # Staff filter their sheet by category, so each row has it.
            row.put(column, text if row is rows[0] or column == "category" else "")
    for name in other_columns:
        if (text := new.other_columns.get(name, "")) != old.other_columns.get(name, ""):
            for row in rows:
                row.put_other(name, text if row is rows[0] else "")
