"""Merges changes to rows into a table that may have changed since they were made, cell by cell."""

from dataclasses import dataclass, field

from botmux.content.files.tables import cleaned
from botmux.content.sheets.grid import Grid
from botmux.errors import InvalidRequestError
from botmux.messages import tr
from botmux.v1.sheets_pb2 import RowChange, RowConflict, SheetRow

# Below what a cell of Excel holds.
_MAX_CHARACTERS = 32_000


@dataclass
class Patch:
    """What to write into one worksheet. Rows and columns count from 0."""

    grid: Grid
    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    # New rows go last, so that no formula, merge or format has to move.
    added: list[int] = field(default_factory=list)
    removed: set[int] = field(default_factory=set)

    @property
    def is_empty(self) -> bool:
        return not (self.cells or self.removed)

    def merge(self, change: RowChange) -> RowConflict | None:
        """Adds the change to the patch, or returns its conflict."""
        grid, wanted = self.grid, {column: cleaned(text) for column, text in change.cells.items()}
        self._check(change, wanted)
        if not change.HasField("before"):
            return self._add(wanted)
        if (row := self._find(change.before)) is None:
            return None if change.remove else RowConflict()
        now, seen = grid.row(row), change.before.cells
        if computed := [column for column in wanted if column in now.computed]:
            problem = tr(
                "{column} of {name} is a formula. Change the cells that it uses.",
                column=computed[0],
                name=now.cells[grid.subject],
            )
            raise InvalidRequestError(problem)
        at_stake = [column for column in (now.cells if change.remove else wanted) if column not in now.computed]
        if theirs := [c for c in at_stake if now.cells[c] not in (seen.get(c, ""), wanted.get(c))]:
            return RowConflict(now=now, columns=sorted(theirs, key=grid.places.__getitem__))
        if change.remove:
            self.removed.add(row)
        else:
            self.cells |= {(row, grid.places[c]): text for c, text in wanted.items() if text != now.cells[c]}
        return None

    def _check(self, change: RowChange, wanted: dict[str, str]) -> None:
        subject = self.grid.subject
        if unknown := [column[:200] for column in wanted if column not in self.grid.places]:
            raise InvalidRequestError(tr("the sheet has no column {column}.", column=unknown[0]))
        if any(len(text) > _MAX_CHARACTERS for text in wanted.values()):
            raise InvalidRequestError(tr("a cell holds {most:,} characters at most.", most=_MAX_CHARACTERS))
        is_new = not change.HasField("before") and not self.grid.is_computed(self.grid.typical_row, subject)
        if not wanted.get(subject, not is_new):
            raise InvalidRequestError(tr("a row needs a name under {column}.", column=subject))

    def _find(self, seen: SheetRow) -> int | None:
        """Finds a row by its name, since it may have moved. Rows with the same name are told apart by other cells."""
        named = self.grid.by_subject.get(seen.cells.get(self.grid.subject, ""), [])
        if len(named) > 1:
            same = [row for row in named if self.grid.row(row).cells == seen.cells]
            named = same if len(same) == 1 else [row for row in same or named if row == seen.number - 1]
        return named[0] if named else None

    def _add(self, wanted: dict[str, str]) -> RowConflict | None:
        grid = self.grid
        for other in grid.by_subject.get(wanted.get(grid.subject) or "\0", ()):
            if other not in self.removed:
                now = grid.row(other)
                differing = [c for c in grid.places if wanted.get(c) not in (None, "", now.cells[c])]
                return RowConflict(now=now, columns=differing) if differing else None
        self.added.append(row := len(grid.worksheet.rows) + len(self.added))
        self.cells |= {(row, grid.places[column]): text for column, text in wanted.items() if text}
        return None
