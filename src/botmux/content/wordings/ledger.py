"""Adds a model's wordings to wordings.csv without undoing what staff did to it.

wordings.lock.txt holds, for each item, its version and a hash of each row as the model wrote it. So a row that staff
edited or added is one that the lock lacks, and a row that they deleted is one that only the lock has.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from botmux.content.editing.entries import question_key, short_hash
from botmux.content.files.folder import BotFolder
from botmux.content.files.writing import replace_file
from botmux.content.wordings.items import Item
from botmux.content.wordings.sheet import LOCK, SHEET, ItemWordings, Row, read_rows, sheet_bytes
from botmux.errors import ContentError
from botmux.messages import tr

_LOCK = TypeAdapter(dict[str, str])
# Replaces the version of an item that has changed or been removed.
_RETIRED = "-"


def _name(of: Item | Row) -> str:
    return f"{of.bot}/{of.id}"


def _hash(row: Row) -> str:
    return short_hash(f"{row.decline:d}{row.wording}")


class Ledger:
    """The two files as they are now. Open it anew for each change, since staff may save the sheet during a run."""

    def __init__(self, root: Path) -> None:
        folder = BotFolder(root, lambda line: None)
        sheet, lock = folder.find_one("wordings", (".csv",)), root / LOCK
        self._sheet, self._lock, self.rows = sheet or root / SHEET, lock, read_rows(folder)
        try:
            # Deleting the sheet is the way to start again.
            stored = _LOCK.validate_json(lock.read_bytes()) if sheet and lock.exists() else {}
        except ValidationError:
            raise ContentError(LOCK, tr("the file is damaged. Restore it, or delete it.")) from None
        # For each item: its version, then the hashes of its rows.
        self._written = {name: line.split() or [_RETIRED] for name, line in stored.items()}

    def due(self, items: Sequence[Item]) -> list[Item]:
        """The items that have had no wordings written since they last changed."""
        done = {written[0] for written in self._written.values()}
        done |= {row.version for row in self.rows if _name(row) not in self._written}
        return [item for item in items if item.version not in done and not item.is_well_known]

    def retire(self, items: Sequence[Item]) -> bool:
        """Removes the model's own rows for content that has changed or gone. Rows that staff touched stay.

        Says whether there was any such content.
        """
        current = {_RETIRED, *(item.version for item in items)}
        outdated = {written[0]: written for written in self._written.values() if written[0] not in current}
        kept, removed = [], set()
        for row in self.rows:
            if _hash(row) in outdated.get(row.version, ()) and not any(row.notes.values()):
                removed.add((row.version, _hash(row)))
            else:
                kept.append(row)
        self.rows = kept
        for version, written in outdated.items():
            # The hashes that are left keep a wording that staff deleted from coming back.
            written[:] = [_RETIRED, *(one for one in written[1:] if (version, one) not in removed)]
        return bool(outdated)

    def add(self, written: Sequence[ItemWordings], items: Sequence[Item], author: str) -> None:
        """A wording that the sheet or the content already has is left out, and so is one that staff deleted."""
        seen = {question_key(row.wording) for row in self.rows}
        seen |= {question_key(question) for item in items for question in item.questions}
        # Wordings first, so that a near miss never takes the place of one.
        for decline in (False, True):
            for one in written:
                item = one.item
                own = self._written.setdefault(_name(item), [_RETIRED])
                own[0] = item.version
                for text in one.near_misses if decline else one.wordings:
                    row = Row(item.bot, item.id, item.title, text, decline, author, item.version)
                    if (key := question_key(text)) and key not in seen and _hash(row) not in own:
                        seen.add(key)
                        own.append(_hash(row))
                        self.rows.append(row)

    def save(self) -> None:
        """Writes the sheet before the lock, so that a crash between the two loses no wordings."""
        groups: dict[str, list[Row]] = {}
        for row in self.rows:
            groups.setdefault(_name(row), []).append(row)
        replace_file(self._sheet, sheet_bytes([row for group in groups.values() for row in group]))
        lines = {name: " ".join(written) for name, written in sorted(self._written.items()) if written != [_RETIRED]}
        replace_file(self._lock, json.dumps(lines, ensure_ascii=False, indent=0).encode())
