"""Reads the TSV and Excel files that QnA Maker exports: one row for each question of a pair."""

import json
import re
from pathlib import Path
from typing import Any

from botmux.content.columns import QUESTION
from botmux.content.files.folder import WORKBOOK_SUFFIXES, BotFolder
from botmux.content.files.tables import Column, Record, read_table
from botmux.content.importing.qna.pairs import Pair, Prompt
from botmux.content.importing.report import Report
from botmux.errors import ContentError
from botmux.messages import tr

_OWN = ("Source", "Metadata", "SuggestedQuestions", "IsContextOnly", "Prompts", "QnaId")
_COLUMNS = (
    QUESTION,
    Column("answer", ("answers", "答案", "回答")),
    *(Column(name, required=False, even_if_hidden=True) for name in _OWN),
)
_STRAY_QUOTE = re.compile(r'(?<![^\t\n])(?! *"(?:[^"\t\n]|"")*"\r?(?![^\t\n])) *"[^\t\r\n]*')
_ESCAPES = {"\\r\\n": "\n", "\\n": "\n", "\\\\": "\\"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))


class Export(BotFolder):
    def read_text(self, path: Path) -> str:
        """QnA Maker quotes no cell, so one that begins with a quote must be quoted before it is read as CSV."""
        text = super().read_text(path)
        tabs = {line.count("\t") for line in text.split("\n") if line.strip()}
        if len(tabs) > 1 or tabs == {0}:
            return text
        return _STRAY_QUOTE.sub(lambda cell: '"' + cell[0].replace('"', '""') + '"', text)


def unescaped(cell: str, path: Path) -> str:
    """QnA Maker writes a line break as \\n. A workbook's cell with a real one was typed by hand, and is kept."""
    typed = "\n" in cell and path.suffix.lower() in WORKBOOK_SUFFIXES
    return cell if typed else _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], cell).strip()


def _objects(row: Record, column: str) -> list[dict[str, Any]]:
    """The two products write the same keys in different letter cases."""
    try:
        return [{key.lower(): value for key, value in item.items()} for item in json.loads(row[column] or "[]")]
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise ContentError(
            row.place, tr("{column} is not a JSON list of objects. Mend it, or empty the cell.", column=column)
        ) from None


def _id(value: object) -> str:
    """A program such as pandas saves 7 as 7.0."""
    return str(value).removesuffix(".0")


def _metadata(row: Record) -> list[tuple[str, str]]:
    if row["Metadata"].startswith("["):
        return [(str(item.get("name", "")), str(item.get("value", ""))) for item in _objects(row, "Metadata")]
    items = [item.partition(":") for item in row["Metadata"].split("|") if item.strip()]
    if not all(colon for _, colon, _ in items):
        raise ContentError(row.place, tr("write Metadata as name:value|name:value."))
    return [(name.strip(), value.strip()) for name, _, value in items]


def _prompts(row: Record) -> list[Prompt]:
    items = _objects(row, "Prompts")
    items.sort(key=lambda item: order if isinstance(order := item.get("displayorder"), int) else 0)
    return [Prompt(str(item.get("displaytext") or ""), _id(item.get("qnaid"))) for item in items]


def is_export(folder: BotFolder, path: Path) -> bool:
    """Whether a table is QnA Maker's. A column headed Source alone does not tell, as any sheet may have one."""
    try:
        first = next(read_table(Export(folder.root, lambda _: None), path, _COLUMNS), None)
    except ContentError:
        return False
    # A project that has only documents is exported with no rows.
    return any(map(first.has, _OWN[1:])) if first else path.stem.lower() == "qnas"


def read_export(folder: BotFolder, path: Path, report: Report) -> list[Pair]:
    pairs: dict[tuple[str, ...], Pair] = {}
    for row in read_table(Export(folder.root, folder.warn), path, _COLUMNS):
        key = (_id(row["QnaId"]), row["answer"], row["Metadata"])
        if key not in pairs:
            only = row.keyword("IsContextOnly") in ("true", "1", "yes")
            pairs[key] = Pair(
                row.place, [], unescaped(row["answer"], path), key[0], row["Source"], _metadata(row), [], only
            )
        pair = pairs[key]
        pair.questions.append(row["question"])
        pair.prompts = pair.prompts or _prompts(row)
        if row["SuggestedQuestions"] not in ("", "[]"):
            report.lost(tr("Questions that active learning suggested, and nobody accepted."), pair.place)
    return list(pairs.values())
