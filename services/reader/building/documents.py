"""Reads the files of docs/."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from botmux.content.files.folder import BotFolder
from botmux.errors import ContentError
from botmux.messages import labelled, tr
from botmux.runtime.release.files import read_json
from botmux.services.reader.building.blocks import Block, Omission, Parsed
from botmux.services.reader.building.boilerplate import without_page_marks
from botmux.services.reader.building.formats.html import read_html
from botmux.services.reader.building.formats.markdown import read_markdown
from botmux.services.reader.building.formats.pdf.reader import read_pdf
from botmux.services.reader.building.formats.plain import read_plain
from botmux.services.reader.building.formats.word import read_word
from botmux.services.reader.building.outline import outline
from botmux.services.reader.building.structure import passages_of
from botmux.services.reader.retrieval.passages import Passage

SUFFIXES = (".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx")
MAX_PASSAGES = 500_000
_PUBLIC_ADDRESS = re.compile(r"https?://[^\s/?#<>\"\\]+[^\s<>\"]{0,2000}", re.I)
_PAGES_NAMED, _HIDDEN_QUOTED = 10, 60


@dataclass(frozen=True, slots=True)
class Document:
    # Its path inside docs/.
    file: str
    url: str
    passages: list[Passage]
    omissions: list[Omission]


def _parse(folder: BotFolder, path: Path) -> Parsed:
    name = folder.name_of(path)
    if not path.stat().st_size:
        return Parsed([], [])
    if folder.origin == "recovered":  # Already parsed, whatever its name says.
        return Parsed([Block(**block) for block in read_json(path)], [])
    match path.suffix.lower():
        case ".pdf":
            return read_pdf(name, path)
        case ".docx":
            return read_word(name, path)
        case ".html" | ".htm":
            return read_html(name, folder.read_text(path))
        case ".txt":
            return read_plain(without_page_marks(folder.read_text(path)))
        case _:
            return read_markdown(name, without_page_marks(folder.read_text(path)))


def _read(folder: BotFolder, path: Path) -> Document:
    file, parsed = folder.name_of(path).partition("/")[2], _parse(folder, path)
    url = parsed.url if _PUBLIC_ADDRESS.fullmatch(parsed.url) else ""
    omissions = list(parsed.omissions)
    blocks = outline(parsed.blocks, omissions)
    return Document(file, url, passages_of(file, blocks, url), omissions)


def _warnings(document: Document) -> Iterator[str]:
    if not document.passages:
        yield tr("no text was found, so nothing is answered from it. If it is a scan, run OCR on it.")
    elif pages := sorted({one.page for one in document.omissions if one.reason == "unreadable"}):
        listed = ", ".join(map(str, pages[:_PAGES_NAMED])) + ", ..." * (len(pages) > _PAGES_NAMED)
        yield tr("no text on page {listed}. If that is a scan, run OCR on it.", listed=listed)
    if hidden := [one.text for one in document.omissions if one.reason == "hidden"]:
        start = hidden[0][:_HIDDEN_QUOTED] + "…" * (len(hidden[0]) > _HIDDEN_QUOTED)
        more = tr(", and {count:,} more", count=len(hidden) - 1) * (len(hidden) > 1)
        yield tr('hidden text is left out: "{start}"{more}.', start=start, more=more)


def documents_in(folder: BotFolder) -> list[Document]:
    """Hidden text, and a file or page with no text, are named in warnings."""
    documents, passages = [], 0
    for path in folder.find_under("docs", SUFFIXES):
        name, document = folder.name_of(path), _read(folder, path)
        for warning in _warnings(document):
            folder.warn(labelled(name, warning))
        documents.append(document)
        if (passages := passages + len(document.passages)) > MAX_PASSAGES:
            raise ContentError(
                name, tr("with this file the documents pass the limit of {limit:,} passages.", limit=MAX_PASSAGES)
            )
    return documents


def read_documents(folder: BotFolder) -> list[Passage]:
    return [passage for document in documents_in(folder) for passage in document.passages]
