"""Builds a draft. Then its files enter the bot folder and its release goes live, in one step."""

from copy import copy

from botmux.admin.accounts.audit import record_at
from botmux.admin.accounts.recording import files_of
from botmux.admin.publishing.drafts import StoredDraft, encoded
from botmux.admin.publishing.files import keep_replaced, writable_path
from botmux.admin.publishing.notes import note_of, note_path
from botmux.building.build import Builder
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.release.journal import Files
from botmux.runtime.release.state import ReleaseState
from botmux.runtime.release.store import ReleaseStore, content_digest
from botmux.runtime.stores.location import Location
from botmux.v1.console_pb2 import DRAFT_STATE_PUBLISHED, Draft


def _files(stored: StoredDraft, draft: Draft) -> Files:
    incoming = {name: (stored.content / name).read_bytes() for name in (*draft.added_files, *draft.replaced_files)}
    changed: dict[str, bytes | None] = {**incoming, **dict.fromkeys(draft.removed_files)}
    return {writable_path(stored.root, name): data for name, data in changed.items()}


def publish(stored: StoredDraft, draft: Draft, location: Location) -> None:
    root, store = stored.root, ReleaseStore(stored.root)

    def progress(line: str) -> None:
        draft.progress.append(stored.glossary.noted(line))
        stored.write(draft)

    def warn(line: str) -> None:
        if line not in draft.warnings:
            draft.warnings.append(stored.glossary.noted(line))

    def check_preview(state: ReleaseState) -> None:
        if state.current.id != draft.served or content_digest(root) != draft.base:
            raise BotmuxError(
                tr("the bot folder or its release has changed since the preview. Preview the changes again.")
            )

    with store.building() as staged:
        check_preview(store.state())
        release = Builder(root, progress, warn, location).make(store.keep_content(stored.content), staged)
        done = copy(draft)
        done.state, done.release = DRAFT_STATE_PUBLISHED, release.id
        done.candidate = draft.candidate and release.id != draft.served

        def transition(state: ReleaseState) -> ReleaseState:
            check_preview(state)
            keep_replaced(root, (*draft.replaced_files, *draft.removed_files), draft.id)
            return state.propose(release.ref) if done.candidate else state.publish(release.ref)

        # The draft's record is among the files, so it says "published" exactly if the rest happened.
        note = {note_path(store, release.id): note_of(done)} if release.id != draft.served else {}
        store.change(transition, {**_files(stored, draft), **note, stored.file: encoded(done)})
    draft.CopyFrom(done)
    action = "build_candidate" if done.candidate else "publish"
    record_at(location, done.published_by, action, ", ".join([release.id, *files_of(done)]))
