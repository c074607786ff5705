"""The handlers of ContentService."""

import asyncio
from collections.abc import Sequence
from typing import TypeVar

from botmux.admin.api.router import Router
from botmux.content.editing.editor import Editor, entry_in
from botmux.content.editing.entries import EDITABLE, version_of
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.editing.review import Search, warnings_for
from botmux.errors import InvalidRequestError
from botmux.messages import tr
from botmux.runtime.rpc.api import CALLER, Api
from botmux.v1 import content_pb2 as pb

Item = TypeVar("Item")

_PAGE, _MAX_PAGE = 50, 500


def editor_of(router: Router) -> Editor:
    return Editor(router.assistant.loader.edits, router.release)


def _page(items: Sequence[Item], offset: int, limit: int) -> Sequence[Item]:
    if limit > _MAX_PAGE:
        raise InvalidRequestError(tr("limit is over {limit}", limit=_MAX_PAGE))
    return items[offset : offset + (limit or _PAGE)]


def _served(sheet: MergedEntries, entry: pb.Entry) -> pb.ServedEntry:
    edited, clashes = sheet.is_edited(entry.id), entry.id in sheet.clashes
    return pb.ServedEntry(entry=entry, version=version_of(entry), edited=edited, clashes=clashes)


def _exported(sheet: MergedEntries, suffix: str) -> bytes:
    # The spreadsheet libraries are slow to import, and most servers never export.
    from botmux.content.exporting import sheet_table
    from botmux.content.files.writing import table_bytes

    return table_bytes(suffix, *sheet_table(sheet))


class _ContentHandlers:
    def __init__(self, router: Router) -> None:
        self._editor = editor_of(router)
        self._searches = {bot: Search() for bot in EDITABLE}

    async def list_entries(self, request: pb.ListEntriesRequest) -> pb.ListEntriesResponse:
        sheet = await self._editor.sheet(request.bot or "faq")
        ids = await asyncio.to_thread(self._searches[sheet.bot].ids, sheet, request.query, request.only_edited)
        entries = [_served(sheet, sheet.entries[entry_id]) for entry_id in _page(ids, request.offset, request.limit)]
        return pb.ListEntriesResponse(entries=entries, total=len(ids))

    async def get_entry(self, request: pb.GetEntryRequest) -> pb.GetEntryResponse:
        sheet = await self._editor.sheet(request.bot or "faq")
        return pb.GetEntryResponse(served=_served(sheet, entry_in(sheet, request.id)))

    async def add_entry(self, request: pb.AddEntryRequest) -> pb.AddEntryResponse:
        edit = await self._editor.add(request.bot or "faq", request.entry, CALLER.get().name)
        served, warnings = await self._reviewed(edit.bot, edit.after)
        return pb.AddEntryResponse(served=served, edit=edit, warnings=warnings)

    async def change_entry(self, request: pb.ChangeEntryRequest) -> pb.ChangeEntryResponse:
        bot = request.bot or "faq"
        edit = await self._editor.change(bot, request.entry, request.version, CALLER.get().name)
        entry = edit.after if edit else entry_in(await self._editor.sheet(bot), request.entry.id)
        served, warnings = await self._reviewed(bot, entry)
        return pb.ChangeEntryResponse(served=served, edit=edit, warnings=warnings)

    async def delete_entry(self, request: pb.DeleteEntryRequest) -> pb.DeleteEntryResponse:
        edit = await self._editor.delete(request.bot or "faq", request.id, request.version, CALLER.get().name)
        return pb.DeleteEntryResponse(edit=edit)

    async def list_edits(self, request: pb.ListEditsRequest) -> pb.ListEditsResponse:
        if request.bot not in ("", *EDITABLE):
            raise InvalidRequestError(tr("bot is {editable:or}.", editable=EDITABLE))
        history = reversed(await self._editor.history())
        edits = [edit for edit in history if request.bot in ("", edit.bot) and request.id in ("", edit.id)]
        return pb.ListEditsResponse(edits=_page(edits, request.offset, request.limit), total=len(edits))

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
        sheet, suffix = await self._editor.sheet(request.bot or "faq"), f".{request.format or 'csv'}"
        return pb.ExportEntriesResponse(name=sheet.bot + suffix, data=await asyncio.to_thread(_exported, sheet, suffix))

    async def _reviewed(self, bot: str, entry: pb.Entry) -> tuple[pb.ServedEntry, list[str]]:
        """The entry as of this edit, so that its version cannot be used to overwrite a later edit unseen."""
        sheet = await self._editor.sheet(bot)
        return _served(sheet, entry), await asyncio.to_thread(warnings_for, entry, sheet)


async def content_api(router: Router) -> Api:
    return Api(pb.DESCRIPTOR.services_by_name["ContentService"], _ContentHandlers(router), "admin")
