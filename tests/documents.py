"""Makes documents for tests, and reads them."""

import io

from support import write_files

from botmux.content.files.folder import BotFolder
from botmux.services.reader.building.documents import read_document, read_documents


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def read(root, name, content, warnings=None):
    folder = BotFolder(write_files(root, {f"docs/{name}": content}), (warnings if warnings is not None else []).append)
    return read_documents(folder)


def left_out(root, name):
    """Of a file that `read` has written."""
    return [(one.reason, one.text) for one in read_document(BotFolder(root, print), root / "docs" / name).omissions]


def quotes(passages):
    return [quote for passage in passages for quote in passage.quotes]


def sections(passages):
    """The quotes under each innermost heading."""
    found = {}
    for passage in passages:
        found.setdefault(passage.headings[-1] if passage.headings else "", []).extend(passage.quotes)
    return found
