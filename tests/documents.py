"""Makes documents for tests, and reads them."""

import io

from support import write_files

from botmux.content.files.folder import BotFolder
from botmux.services.reader.building.documents import documents_in, read_documents


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def read(root, name, content, warnings=None):
    folder = BotFolder(write_files(root, {f"docs/{name}": content}), (warnings if warnings is not None else []).append)
    return read_documents(folder)


def left_out(root, name):
    """Of a file that `read` has written."""
    [document] = (one for one in documents_in(BotFolder(root, lambda warning: None)) if one.file == name)
    return [(one.reason, one.text) for one in document.omissions]


def quotes(passages):
    return [quote for passage in passages for quote in passage.quotes]


def sections(passages):
    """The quotes under each innermost heading."""
    found = {}
    for passage in passages:
        found.setdefault(passage.headings[-1] if passage.headings else "", []).extend(passage.quotes)
    return found
