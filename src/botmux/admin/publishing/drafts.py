"""Drafts on disk, so that every process that serves a bot folder sees the same ones.

A draft's `content` is the bot folder as it would be: the uploads, and a link to each file that stays.
"""

import fcntl
import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from google.protobuf.json_format import MessageToDict, ParseDict

from botmux.admin.publishing.files import CHANGE_ID, MAX_BYTES, is_other_form, new_change_id, writable_path
from botmux.admin.publishing.glossary import Glossary
from botmux.errors import BotmuxError, InvalidRequestError, NotFoundError
from botmux.messages import tr
from botmux.runtime.release.files import read_json
from botmux.runtime.release.listing import list_files
from botmux.runtime.release.store import WORK_FOLDER, ReleaseStore
from botmux.v1.console_pb2 import (
    DRAFT_STATE_BUILDING,
    DRAFT_STATE_FAILED,
    DRAFT_STATE_INVALID,
    CreateDraftRequest,
    Draft,
    Upload,
)
from botmux.v1.sheets_pb2 import RowChange

FORMAT = 1
MAX_FILES = 2000
_MAX_ROWS = 10_000
_KEPT = 20


def encoded(draft: Draft) -> bytes:
    return json.dumps({"format": FORMAT, "draft": MessageToDict(draft)}).encode()


def locked(path: Path, wait: bool) -> BinaryIO | None:
    file = path.open("ab")
    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        return file
    file.close()
    return None


def _with_own_names(draft: Draft) -> Draft:
    """Its messages call each upload what its owner does. In the bot folder, every FAQ is faq.xlsx or the like."""
    own = {path: name for path, name in draft.own_names.items() if not f"/{path}".endswith(f"/{name}")}
    if own:
        paths = re.compile(rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, own))})(?!\w)", re.ASCII)
        renamed = partial(paths.sub, lambda match: own[match[0]])
        draft.error, draft.warnings[:] = renamed(draft.error), list(map(renamed, draft.warnings))
    return draft


@dataclass(frozen=True)
class StoredDraft:
    root: Path
    id: str

    @classmethod
    def named(cls, root: Path, draft_id: str) -> "StoredDraft":
        stored = cls(root, draft_id)
        if not CHANGE_ID.fullmatch(draft_id) or not stored.file.is_file():
            raise NotFoundError(tr("there is no such draft. Upload the files again."))
        return stored

    @property
    def folder(self) -> Path:
        return self.root / WORK_FOLDER / "drafts" / self.id

    @property
    def file(self) -> Path:
        return self.folder / "draft.json"

    @property
    def content(self) -> Path:
        return self.folder / "content"

    @property
    def glossary(self) -> Glossary:
        return Glossary(self.folder / "glossary.jsonl")

    @property
    def rows(self) -> Path:
        """The changes to cells, which the preview writes into `content`."""
        return self.folder / "rows.pb"

    def read(self) -> Draft:
        data = read_json(self.file)
        if data["format"] != FORMAT:
            raise BotmuxError(tr("another version of botmux made this draft. Upload the files again."))
        return ParseDict(data["draft"], Draft(), ignore_unknown_fields=True)

    def write(self, draft: Draft) -> None:
        (new := self.folder / "draft.new").write_bytes(encoded(draft))
        new.replace(self.file)

    def lock(self, wait: bool = False) -> BinaryIO | None:
        """Takes the lock that a build holds as an open file. None if another process has it."""
        return locked(self.folder / "lock", wait)

    def status(self) -> Draft:
        """As `read`, in the reader's language. A build whose process is gone has failed, unless it had committed."""
        draft = self.read()
        if draft.state == DRAFT_STATE_BUILDING and (lock := self.lock()):
            with lock:
                ReleaseStore(self.root).recover()
                draft = self.read()
            if draft.state == DRAFT_STATE_BUILDING:
                draft.state = DRAFT_STATE_FAILED
                draft.error = tr(
                    "the build was cut short: it may have run out of memory. The server's log may say more."
                )
        return _with_own_names(self.glossary.translated(draft))


def _plan(root: Path, present: set[str], uploads: Sequence[Upload], removals: Sequence[str]) -> tuple[Draft, list[str]]:
    """What becomes of which file, and the name that each upload gets."""
    if len(uploads) + len(removals) > MAX_FILES or sum(len(upload.content) for upload in uploads) > MAX_BYTES:
        raise InvalidRequestError(
            tr("a draft holds {limit:,} files and {max_bytes} MB at most", limit=MAX_FILES, max_bytes=MAX_BYTES >> 20)
        )
    # The build matches names in any letter case, so FAQ.csv is a new faq.csv.
    spellings = {name.lower(): name for name in present}
    names = [up.name if up.name in present else spellings.get(up.name.lower(), up.name) for up in uploads]
    seen: set[str] = set()
    for name in (*names, *removals):
        writable_path(root, name)
        if name.lower() in seen:
            raise InvalidRequestError(tr("{name} is named twice", name=name))
        seen.add(name.lower())
    if clash := next((name for name in names if any(str(up).lower() in seen for up in Path(name).parents)), ""):
        raise InvalidRequestError(tr("{clash} is inside what is also named as a file", clash=clash))
    if missing := set(removals) - present:
        raise NotFoundError(tr("there is no file {name} to remove", name=min(missing)))
    added, loose = set(names) - present, [name for name in present - set(names) if "/" not in name]
    superseded = {old for new in added if "/" not in new for old in loose if is_other_form(old, new)}
    draft = Draft(
        added_files=sorted(added),
        replaced_files=sorted(set(names) & present),
        removed_files=sorted({*removals, *superseded}),
    )
    return draft, names


def _drop_old(root: Path) -> None:
    for folder in sorted((root / WORK_FOLDER).glob("drafts/*/"), reverse=True)[_KEPT - 1 :]:
        if lock := (old := StoredDraft(root, folder.name)).lock():
            with lock:
                old.file.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)  # On NFS that fails while anyone has a file in it open.


def store_draft(
    root: Path, uploads: Sequence[Upload], removals: Sequence[str], canary: str = "", rows: Sequence[RowChange] = ()
) -> StoredDraft:
    """It is invalid until its content has been read."""
    if len(rows) > _MAX_ROWS:
        raise InvalidRequestError(tr("a draft changes {most:,} rows at most. Upload the file instead.", most=_MAX_ROWS))
    ReleaseStore(root).recover()
    present = {path.relative_to(root).as_posix() for path in list_files(root)}
    draft, names = _plan(root, present, uploads, removals)
    _drop_old(root)
    stored = StoredDraft(root, new_change_id())
    stored.content.mkdir(parents=True)
    uploaded = dict(zip(names, uploads, strict=True))
    for name in uploaded.keys() | (present - set(draft.removed_files)):
        path = stored.content / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name in uploaded:
            path.write_bytes(uploaded[name].content)
        else:
            path.symlink_to(root.absolute() / name)
    stored.rows.write_bytes(CreateDraftRequest(rows=rows).SerializeToString())
    draft.own_names.update({name: up.own_name[:300] for name, up in uploaded.items() if up.own_name})
    draft.id, draft.state, draft.canary = stored.id, DRAFT_STATE_INVALID, canary
    draft.error = stored.glossary.noted(tr("the content could not be read to its end. The server's log may say why."))
    stored.write(draft)
    return stored
