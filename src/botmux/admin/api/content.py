"""The handlers of ContentService."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from botmux.admin.api.router import Router
from botmux.content.editing.editor import Editor, entry_in
from botmux.content.editing.entries import EDITABLE, version_of
from botmux.content.editing.log import undone_numbers
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.editing.other_columns import source_of
from botmux.content.editing.review import Search, warnings_for
from botmux.content.files.folder import BotFolder
from botmux.errors import BotmuxError, InvalidRequestError
from botmux.messages import tr
from botmux.runtime.release.store import Release
from botmux.runtime.rpc.api import CALLER, Api
from botmux.v1 import content_pb2 as pb

Item = TypeVar("Item")

_PAGE, _MAX_PAGE = 50, 500
_MAX_CATEGORIES = 2000
_KEPT = ("category", "other_columns", "not_for", "urgent")


def editor_of(router: Router) -> Editor:
    return Editor(router.assistant.loader.edits, router.release)


def _page(items: Sequence[Item], offset: int, limit: int) -> Sequence[Item]:
    if limit > _MAX_PAGE:
        raise InvalidRequestError(tr("limit is over {limit}", limit=_MAX_PAGE))
    return items[offset : offset + (limit or _PAGE)]


def _served(sheet: MergedEntries, entry: pb.Entry) -> pb.ServedEntry:
    edited, clashes = sheet.is_edited(entry.id), entry.id in sheet.clashes
    return pb.ServedEntry(entry=entry, version=version_of(entry), edited=edited, clashes=clashes)


def _exported(sheet: MergedEntries, release: Release, form: str) -> bytes:
    """The team's own sheet where one file of this format can be made of it, and else a new one with all its columns."""
    # The spreadsheet libraries are slow to import, and most servers never export.
    from botmux.content.exporting import sheet_table
    from botmux.content.files.writing import table_bytes
    from botmux.content.updating.files import updated_sheets

    if (source := source_of(release)) and len(old := BotFolder(source, lambda line: None).find(sheet.bot)) == 1:
        with suppress(BotmuxError):
            for data in updated_sheets(sheet, source, old, form).values():
                return data
    return table_bytes(f".{form}", *sheet_table(sheet))


class _ContentHandlers:
    def __init__(self, router: Router) -> None:
        self._editor, self._release = editor_of(router), router.release
        self._searches = {bot: Search() for bot in EDITABLE}

    async def list_entries(self, request: pb.ListEntriesRequest) -> pb.ListEntriesResponse:
        sheet = await self._editor.sheet(request.bot or "faq")
        ids = await asyncio.to_thread(self._searches[sheet.bot].ids, sheet, request)
        entries = [_served(sheet, sheet.entries[entry_id]) for entry_id in _page(ids, request.offset, request.limit)]
        counts = await asyncio.to_thread(lambda: sheet.categories)
        return pb.ListEntriesResponse(
            entries=entries,
            total=len(ids),
            categories=[pb.Category(name=name, entries=n) for name, n in islice(counts.items(), _MAX_CATEGORIES)],
            other_columns=sheet.other_columns,
        )

    async def get_entry(self, request: pb.GetEntryRequest) -> pb.GetEntryResponse:
        sheet = await self._editor.sheet(request.bot or "faq")
        return pb.GetEntryResponse(served=_served(sheet, entry_in(sheet, request.id)))

    async def add_entry(self, request: pb.AddEntryRequest) -> pb.AddEntryResponse:
        edit = await self._editor.add(request.bot or "faq", request.entry, CALLER.get().name, request.exclusive)
        served, warnings = await self._reviewed(edit.bot, edit.after)
        return pb.AddEntryResponse(served=served, edit=edit, warnings=warnings)

    async def change_entry(self, request: pb.ChangeEntryRequest) -> pb.ChangeEntryResponse:
        bot = request.bot or "faq"
        given = request.entry
        if not request.clears and (old := (await self._editor.sheet(bot)).entries.get(given.id)):
            # So that a program that knows nothing of these fields does not wipe them.
            given.MergeFrom(pb.Entry(**{name: getattr(old, name) for name in _KEPT if not getattr(given, name)}))
        edit = await self._editor.change(bot, given, request.version, CALLER.get().name, request.exclusive)
        entry = edit.after if edit else entry_in(await self._editor.sheet(bot), request.entry.id)
        served, warnings = await self._reviewed(bot, entry)
        return pb.ChangeEntryResponse(served=served, edit=edit, warnings=warnings)

    async def delete_entry(self, request: pb.DeleteEntryRequest) -> pb.DeleteEntryResponse:
        edit = await self._editor.delete(request.bot or "faq", request.id, request.version, CALLER.get().name)
        return pb.DeleteEntryResponse(edit=edit)

    async def list_edits(self, request: pb.ListEditsRequest) -> pb.ListEditsResponse:
        if request.bot not in ("", *EDITABLE):
            raise InvalidRequestError(tr("bot is {editable:or}.", editable=EDITABLE))
        history = await self._editor.history()
        edits = [edit for edit in reversed(history) if request.bot in ("", edit.bot) and request.id in ("", edit.id)]
        page, undone = _page(edits, request.offset, request.limit), undone_numbers(history)
        return pb.ListEditsResponse(edits=page, total=len(edits), undone=[e.number for e in page if e.number in undone])

    async def undo_edit(self, request: pb.UndoEditRequest) -> pb.UndoEditResponse:
        return pb.UndoEditResponse(edit=await self._editor.undo(request.number, CALLER.get().name))

    async def list_clashes(self, request: pb.ListClashesRequest) -> pb.ListClashesResponse:
        sheets = [await self._editor.sheet(bot) for bot in sorted(EDITABLE)]
        return pb.ListClashesResponse(
            clashes=[
                pb.Clash(bot=s.bot, id=key, served=s.entries.get(key), in_file=s.filed.entries.get(key), detail=detail)
                for s in sheets
                for key, detail in sorted(s.clashes.items())
            ]
        )

    async def resolve_clash(self, request: pb.ResolveClashRequest) -> pb.ResolveClashResponse:
        edit = await self._editor.resolve(request.bot or "faq", request.id, request.use_file, CALLER.get().name)
        return pb.ResolveClashResponse(edit=edit)

    async def export_entries(self, request: pb.ExportEntriesRequest) -> pb.ExportEntriesResponse:
        if request.format not in ("", "csv", "xlsx"):
            raise InvalidRequestError(tr("format is csv or xlsx"))
        sheet, form = await self._editor.sheet(request.bot or "faq"), request.format or "csv"
        data = await asyncio.to_thread(_exported, sheet, self._release(), form)
        return pb.ExportEntriesResponse(name=f"{sheet.bot}.{form}", data=data)

    async def _reviewed(self, bot: str, entry: pb.Entry) -> tuple[pb.ServedEntry, list[str]]:
        """The entry as of this edit, so that its version cannot be used to overwrite a later edit unseen."""
        sheet = await self._editor.sheet(bot)
        return _served(sheet, entry), await asyncio.to_thread(warnings_for, entry, sheet)


async def content_api(router: Router) -> Api:
    return Api(pb.DESCRIPTOR.services_by_name["ContentService"], _ContentHandlers(router), "admin")
