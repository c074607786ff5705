"""Reads the files of docs/."""

from pathlib import Path

from botmux.content.files.folder import BotFolder
from botmux.errors import ContentError
from botmux.runtime.release.files import read_json
from botmux.services.reader.building.blocks import Block
from botmux.services.reader.building.formats.lines import read_plain
from botmux.services.reader.building.formats.markup import read_html, read_markdown, read_word
from botmux.services.reader.building.formats.pdf import read_pdf
from botmux.services.reader.building.structure import passages_of
from botmux.services.reader.retrieval.passages import Passage

SUFFIXES = (".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx")
MAX_PASSAGES = 500_000


def _blocks(folder: BotFolder, path: Path) -> list[Block]:
    name = folder.name_of(path)
    if folder.origin == "recovered":  # Already parsed, whatever its name says.
        return [Block(**block) for block in read_json(path)]
    match path.suffix.lower():
        case ".pdf":
            return read_pdf(name, path, folder.warn)
        case ".docx":
            return read_word(name, path)
        case ".html" | ".htm":
            return read_html(name, folder.read_text(path))
        case ".txt":
            return read_plain(folder.read_text(path))
        case _:
            return read_markdown(name, folder.read_text(path))


def read_documents(folder: BotFolder) -> list[Passage]:
    """The passages of every document. A file that gives none is named in a warning."""
    passages: list[Passage] = []
    for path in folder.find_under("docs", SUFFIXES):
        name = folder.name_of(path)
        found = passages_of(name.partition("/")[2], _blocks(folder, path) if path.stat().st_size else [])
        if not found:
            folder.warn(f"{name}: no text was found, so nothing is answered from it. If it is a scan, run OCR on it.")
        passages += found
        if len(passages) > MAX_PASSAGES:
            raise ContentError(name, f"with this file the documents pass the limit of {MAX_PASSAGES:,} passages.")
    return passages
