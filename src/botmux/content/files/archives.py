"""Opens zip archives within limits."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from botmux.errors import ContentError
from botmux.messages import tr

MAX_UNPACKED_BYTES = 2 * 2**30
MAX_MEMBERS = 50_000


def check_unpacked_size(archive: ZipFile, file: str) -> None:
    members = archive.infolist()
    if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        limits = tr("{limit} GB or {max_members:,} files", limit=MAX_UNPACKED_BYTES >> 30, max_members=MAX_MEMBERS)
        raise ContentError(file, tr("unpacked, it is over the limit of {limits}.", limits=limits))


def _open(path: Path) -> ZipFile:
    """An archive need not say how its names are encoded. macOS writes UTF-8, and Chinese Windows GBK."""
    try:
        return ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return ZipFile(path, metadata_encoding="gb18030")


def unpack(path: Path, target: Path) -> Path:
    """Returns the folder that holds the content: `target`, or the one folder inside it."""
    try:
        with _open(path) as archive:
            check_unpacked_size(archive, path.name)
            archive.extractall(target)
    except (BadZipFile, RuntimeError, ValueError, EOFError, zlib.error) as error:
        problem = tr("the archive cannot be opened ({error}). Unzip it, and import the folder.", error=error)
        raise ContentError(path.name, problem) from None
    tops = [top for top in target.iterdir() if not top.name.startswith((".", "__MACOSX"))]
    return tops[0] if len(tops) == 1 and tops[0].is_dir() else target
