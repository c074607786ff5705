"""Which files of a bot folder an operator may read and write from afar, and the copies kept of replaced ones."""

import re
import secrets
import shutil
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from botmux.content.files.folder import TABLE_SUFFIXES
from botmux.content.files.yaml_files import YAML_SUFFIXES
from botmux.errors import InvalidRequestError, NotFoundError
from botmux.messages import tr
from botmux.runtime.release.files import flush
from botmux.runtime.release.listing import list_files
from botmux.runtime.release.store import WORK_FOLDER
from botmux.v1.console_pb2 import ContentFile

MAX_BYTES = 90 * 2**20
CHANGE_ID = re.compile("[0-9]{8}-[0-9]{12}-[0-9a-f]{6}")
_DOCUMENT_SUFFIXES = (".txt", ".md", ".markdown", ".html", ".htm", ".pdf", ".docx")
SUFFIXES = (*TABLE_SUFFIXES, *YAML_SUFFIXES, ".ttl", ".nt", *_DOCUMENT_SUFFIXES)
_MAX_DEPTH, _MAX_PART_BYTES = 8, 240
_LISTED = 200
_REPLACED = Path(WORK_FOLDER, "replaced")


def content_files(root: Path) -> dict[str, Path]:
    """A certificate or a script that lies in the folder is not content."""
    return {p.relative_to(root).as_posix(): p for p in list_files(root) if p.suffix.lower() in SUFFIXES}


def _fault(name: str) -> str:
    parts = name.split("/")
    if "\\" in name or any(unicodedata.category(character) == "Cc" for character in name):
        return tr("has a backslash or a control character")
    if any(not part.strip() or part.startswith((".", "~$")) for part in parts):
        return tr("is not a visible file inside the bot folder")
    if len(parts) > _MAX_DEPTH or any(len(part.encode()) > _MAX_PART_BYTES for part in parts):
        return tr(
            "is over {limit} folders deep, or has a part of over {max_part_bytes} bytes",
            limit=_MAX_DEPTH,
            max_part_bytes=_MAX_PART_BYTES,
        )
    if PurePosixPath(name).suffix.lower() not in SUFFIXES:
        return tr("is not content. Save it as one of: {suffixes}", suffixes=" ".join(SUFFIXES))
    return ""


def writable_path(root: Path, name: str) -> Path:
    """Where `name` is written. A link to a folder elsewhere is read by the build, but is never written through."""
    if fault := _fault(name):
        raise InvalidRequestError(tr("{name!r} {fault}", name=name[:300], fault=fault))
    path, inside = root / name, root.resolve()
    folder = path.parent.resolve()
    if not folder.is_relative_to(inside) or any(part.startswith(".") for part in folder.relative_to(inside).parts):
        raise InvalidRequestError(tr("{name!r} is behind a link that leads out of the bot folder", name=name))
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        raise InvalidRequestError(
            tr("{name!r} would put a file in the place of a folder, or a folder in that of a file", name=name)
        )
    return path


def is_other_form(first: str, second: str) -> bool:
    """Like faq.csv and faq.xlsx, which the build would read together."""
    a, b = PurePosixPath(first.lower()), PurePosixPath(second.lower())
    alike = any(a.suffix in family and b.suffix in family for family in (TABLE_SUFFIXES, YAML_SUFFIXES))
    return alike and a.with_suffix("") == b.with_suffix("")


def new_change_id() -> str:
    """Names a draft or an export. deploy/put-content makes ids of the same form."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S%f}-{secrets.token_hex(3)}"


def keep_replaced(root: Path, names: Iterable[str], change_id: str) -> Path:
    """Copies files that a change is about to replace, and returns the copies' folder. Copies are never deleted."""
    folder = root / _REPLACED / change_id
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, folder / name)
        flush(folder / name)
    return folder


def _described(folder: Path, replaced_by: str = "") -> list[ContentFile]:
    stats = {name: path.stat() for name, path in content_files(folder).items()}
    return [ContentFile(name=n, size=s.st_size, time=s.st_mtime, replaced_by=replaced_by) for n, s in stats.items()]


def present_files(root: Path) -> list[ContentFile]:
    return _described(root)


def replaced_files(root: Path) -> list[ContentFile]:
    folders = sorted((root / _REPLACED).glob("*/"), reverse=True)[:_LISTED]
    found = [file for folder in folders for file in _described(folder, folder.name)]
    return sorted(found, key=lambda file: -file.time)[:_LISTED]


def read_file(root: Path, name: str, replaced_by: str = "") -> bytes:
    folder = root / _REPLACED / replaced_by if replaced_by else root
    known = (not replaced_by or CHANGE_ID.fullmatch(replaced_by)) and folder.is_dir()
    path = content_files(folder).get(name) if known else None
    if path is None:
        raise NotFoundError(tr("there is no content file {name!r}", name=name[:300]))
    if path.stat().st_size > MAX_BYTES:
        raise InvalidRequestError(
            tr(
                "{name} is over the limit of {limit} MB. Copy it from the server's disk.",
                name=name,
                limit=MAX_BYTES >> 20,
            )
        )
    return path.read_bytes()
