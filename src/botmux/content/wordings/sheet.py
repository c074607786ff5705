"""Reads and writes wordings.csv."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from botmux.content.editing.entries import MAX_QUESTION_CHARACTERS
from botmux.content.files.folder import BotFolder
from botmux.content.files.tables import Column, Record, read_table
from botmux.content.files.writing import table_bytes
from botmux.content.wordings.items import Item
from botmux.errors import ContentError
from botmux.messages import tr

SHEET, LOCK = "wordings.csv", "wordings.lock.txt"
MAX_ROWS = 500_000
_USES = {"answer": False, "": False, "回答": False, "decline": True, "拒答": True}
_COLUMNS = (
    Column("bot"),
    Column("id"),
    Column("about", required=False),
    Column("wording"),
    Column("use", required=False),
    Column("written by", required=False),
    Column("version"),
)


@dataclass(frozen=True)
class Row:
    bot: str
    id: str
    about: str
    wording: str
    # Whether it is a near miss: a message that resembles the item's, but that nothing answers.
    decline: bool
    author: str
    # The item's version when the row was written. If it is empty, the row applies to every version.
    version: str
    # The cells of any columns that staff added.
    notes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ItemWordings:
    item: Item
    wordings: list[str] = field(default_factory=list)
    near_misses: list[str] = field(default_factory=list)


def _row(record: Record) -> Row:
    decline = _USES.get(record.keyword("use"))
    if decline is None:
        raise ContentError(
            record.place, tr('"{cell}" under "use" is neither answer nor decline.', cell=record["use"][:40])
        )
    if len(record["wording"]) > MAX_QUESTION_CHARACTERS:
        raise ContentError(
            record.place, tr("the wording is over the limit of {limit:,} characters.", limit=MAX_QUESTION_CHARACTERS)
        )
    _, item_id, about, wording, _, author, version = (record[column.name] for column in _COLUMNS)
    notes = dict.fromkeys(record.table.others, "") | record.others()
    return Row(record.keyword("bot"), item_id, about, wording, decline, author, version, notes)


def read_rows(folder: BotFolder) -> list[Row]:
    folder.find("wordings", (".lock.txt",))  # Only `botmux enrich` reads it, but it is no stray file.
    if not (path := folder.find_one("wordings", (".csv",))):
        return []
    rows = list(map(_row, islice(read_table(folder, path, _COLUMNS), MAX_ROWS + 1)))
    if len(rows) > MAX_ROWS:
        raise ContentError(folder.name_of(path), tr("over the limit of {limit:,} rows.", limit=MAX_ROWS))
    return rows


def sheet_bytes(rows: Sequence[Row]) -> bytes:
    added = list(dict.fromkeys(name for row in rows for name in row.notes))

    def cells(row: Row) -> list[str]:
        own = row.bot, row.id, row.about, row.wording, "decline" if row.decline else "answer", row.author, row.version
        return [*own, *(row.notes.get(name, "") for name in added)]

    return table_bytes(".csv", [*(column.name for column in _COLUMNS), *added], map(cells, rows))


def with_wordings(items: Iterable[Item], rows: Iterable[Row]) -> tuple[list[ItemWordings], list[Row]]:
    """Each item with its wordings, and the rows whose content has changed or gone."""
    found = [ItemWordings(item) for item in items]
    by_version = {one.item.version: one for one in found}
    by_id = {(one.item.bot, one.item.id): one for one in found}
    stale = []
    for row in filter(lambda row: row.wording, rows):
        # By the version where there is one, since Excel rewrites an id such as 007.
        if own := by_version.get(row.version) if row.version else by_id.get((row.bot, row.id)):
            (own.near_misses if row.decline else own.wordings).append(row.wording)
        else:
            stale.append(row)
    return found, stale
