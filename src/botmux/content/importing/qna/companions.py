"""Reads what an exported project holds beside its pairs: settings, synonyms and documents."""

from collections.abc import Iterable
from pathlib import Path

from botmux.content.files.delimited import lenient_rows
from botmux.content.files.folder import TABLE_SUFFIXES, WORKBOOK_SUFFIXES, BotFolder
from botmux.content.files.tables import Column, read_table
from botmux.content.importing.draft import ImportedBot
from botmux.content.importing.qna.sheets import Export, unescaped
from botmux.errors import ContentError
from botmux.messages import tr


def _add_settings(draft: ImportedBot, folder: BotFolder, path: Path) -> None:
    for row in read_table(Export(folder.root, folder.warn), path, (Column("Key"), Column("Value"))):
        if row["Key"].lower() in ("defaultanswerforkb", "defaultanswer") and row["Value"]:
            draft.settings["replies"] = {"declined": unescaped(row["Value"], path)}
        else:
            draft.report.lost(tr("Settings that botmux has no use for."), f"{row['Key']}: {row['Value']}")


def _name(header: str) -> str:
    return header.strip(" ,").lower()


def _add_synonyms(draft: ImportedBot, folder: BotFolder, path: Path) -> None:
    """Under the header, each row is one group, written as a line of CSV: "sdk","software development kit"."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        groups = [row["Synonyms"] for row in read_table(folder, path, (Column("Synonyms"),))]
    else:
        rows = lenient_rows(folder.read_text(path), "\t")
        header = next((row for row in rows if "synonyms" in map(_name, row)), None)
        if header is None:
            raise ContentError(folder.name_of(path), tr("no header row. It needs the column Synonyms."))
        others = {index for index, cell in enumerate(header) if _name(cell) not in ("", "synonyms")}
        groups = [",".join(cell for index, cell in enumerate(row) if index not in others) for row in rows]
    for cells in (cells for group in groups for cells in lenient_rows(group, ",")):
        words = [word.strip() for word in cells if word.strip()]
        if len(words) > 1:
            draft.add_synonyms(words[0], words[1:])
        elif words:
            draft.report.lost(tr("Groups of synonyms with only one word."), words[0])


def add_companions(draft: ImportedBot, folder: BotFolder, paths: Iterable[Path]) -> list[Path]:
    """Returns the files that were read."""
    read = []
    for path in paths:
        table = path.stem.lower() if path.suffix.lower() in TABLE_SUFFIXES else ""
        if path.parent.name.lower() == "unstructuredcontent" and path.suffix.lower() == ".txt":
            # The text that the service took from a document. Despite its name it is Markdown.
            draft.documents[f"{path.stem}.md"] = folder.read_text(path)
        elif table in ("settings", "synonyms"):
            (_add_settings if table == "settings" else _add_synonyms)(draft, folder, path)
        else:
            continue
        read.append(path)
    return read
