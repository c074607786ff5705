"""Has drafts read and built in processes of their own, so that a server never imports PyTorch."""

import asyncio
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from botmux.admin.publishing.admin_only import refuse_unless_admin
from botmux.admin.publishing.drafts import StoredDraft, store_draft
from botmux.admin.publishing.enrichment import StoredEnrichment
from botmux.errors import BotmuxError, BusyError
from botmux.messages import Lazy, tr
from botmux.runtime.bots import bot_name
from botmux.runtime.release.store import WORK_FOLDER, ReleaseStore, is_release
from botmux.runtime.rpc.api import CALLER
from botmux.v1 import console_pb2 as pb

_PREVIEW_SECONDS = 600
# Builds run at a low priority, so that they do not slow turns down.
_NICENESS = 10
_BUILD_LIBRARIES = ("torch", "sentence_transformers", "sklearn", "lightgbm")
_OBSTACLES = {
    pb.OBSTACLE_RELEASE_FOLDER: Lazy("it serves one release's folder"),
    pb.OBSTACLE_READ_ONLY: Lazy("the bot folder is read-only"),
    pb.OBSTACLE_NO_BUILD_LIBRARIES: Lazy("the libraries that build are not installed"),
}


def obstacle(root: Path) -> pb.Obstacle.ValueType:
    if is_release(root):
        return pb.OBSTACLE_RELEASE_FOLDER
    if not all(map(find_spec, _BUILD_LIBRARIES)):
        return pb.OBSTACLE_NO_BUILD_LIBRARIES
    if not all(os.access(folder, os.W_OK) for folder in (root, root / WORK_FOLDER)):
        return pb.OBSTACLE_READ_ONLY
    return pb.OBSTACLE_UNSPECIFIED


def _check_publishable(draft: pb.Draft, request: pb.PublishDraftRequest, canary: str) -> None:
    if draft.state == pb.DRAFT_STATE_INVALID:
        raise BotmuxError(tr("this draft cannot be published: {error}", error=draft.error))
    if draft.state == pb.DRAFT_STATE_PUBLISHED:
        raise BotmuxError(tr("this draft is already published, as release {release}", release=draft.release))
    if not draft.content_only:
        refuse_unless_admin(draft.admin_changes or ["bot.yaml"])
    if canary not in ("", draft.canary):
        raise BotmuxError(
            tr("a canary of release {canary} has started since the preview. Preview the changes again.", canary=canary)
        )
    if draft.needs_confirmation and not request.confirmed:
        reasons = [
            tr("{kind} would lose much of its content", kind=bot_name(change.kind))
            for change in draft.changes
            if change.sharp_loss
        ]
        reasons += [tr("the bot folder has changes that the current release lacks")] * draft.folder_differs
        reasons += [tr("release {canary} runs as a canary", canary=draft.canary)] * bool(draft.canary)
        raise BotmuxError(
            tr("{reasons}. If that is meant, publish with confirmed set.", reasons=tr(", and ").join(reasons))
        )


class Publisher:
    def __init__(self, root: Path, state: Path | None = None) -> None:
        """`state` is the folder of the embedded stores, which hold the live edits."""
        self._root, self._state = root, state or root / WORK_FOLDER
        self._previewing = asyncio.Lock()

    async def preview(self, request: pb.CreateDraftRequest, canary: str = "") -> pb.Draft:
        """`canary` is the release that runs as one, if any."""
        self._check_able()
        async with self._previewing:
            try:
                stored = await asyncio.to_thread(
                    store_draft, self._root, request.uploads, request.removals, canary, request.rows
                )
            except OSError as error:
                raise BotmuxError(tr("cannot store the upload: {strerror}", strerror=error.strerror)) from None
            process = await asyncio.to_thread(self._start, "preview", stored)
            try:
                await asyncio.to_thread(process.wait, _PREVIEW_SECONDS)
            except subprocess.TimeoutExpired:
                raise BotmuxError(tr("reading the content took over ten minutes. Use botmux build for it.")) from None
            finally:
                process.kill()
        refuse_unless_admin((draft := stored.status()).admin_changes)
        return draft

    def publish(self, request: pb.PublishDraftRequest, canary: str = "") -> pb.Draft:
        """Starts the build, which continues even if the caller disconnects."""
        self._check_able()
        stored = StoredDraft.named(self._root, request.id)
        # The process of a build that has just ended may still have the lock.
        if (lock := stored.lock(wait=stored.read().state != pb.DRAFT_STATE_BUILDING)) is None:
            raise BusyError(tr("this draft is being built"))
        with lock:
            ReleaseStore(self._root).recover()
            draft = stored.read()
            _check_publishable(stored.glossary.translated(draft), request, canary)
            draft.state, draft.candidate, draft.error = pb.DRAFT_STATE_BUILDING, request.candidate, ""
            draft.published_by = CALLER.get().name
            del draft.progress[:]
            stored.write(draft)
            process = self._start("publish", stored, [lock.fileno()])
        threading.Thread(target=process.wait, daemon=True).start()
        return stored.glossary.translated(draft)

    def enrich(self) -> None:
        """Starts to write wordings. That too continues if the caller disconnects."""
        self._check_able()
        stored = StoredEnrichment(self._root)
        # The process of a run that has just ended may still have the lock.
        if (lock := stored.lock(wait=not stored.read().running)) is None:
            raise BusyError(tr("wordings are being written already"))
        with lock:
            stored.begin()
            process = self._run(["botmux.admin.publishing.enriching", str(self._root)], [lock.fileno()])
        threading.Thread(target=process.wait, daemon=True).start()

    def _check_able(self) -> None:
        if reason := _OBSTACLES.get(obstacle(self._root)):
            raise BotmuxError(
                tr("this server cannot publish: {reason}. Run botmux build where the content is kept.", reason=reason)
            )

    def _start(self, job: str, stored: StoredDraft, keep_open: Sequence[int] = ()) -> subprocess.Popen[bytes]:
        return self._run(["botmux.admin.publishing", job, str(stored.root), stored.id], keep_open)

    def _run(self, arguments: Sequence[str], keep_open: Sequence[int]) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", *arguments, str(self._state)]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=2, pass_fds=keep_open)
        os.setpriority(os.PRIO_PROCESS, process.pid, max(_NICENESS, os.getpriority(os.PRIO_PROCESS, 0)))
        return process
