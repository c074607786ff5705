"""Makes live edits, with optimistic concurrency: an edit based on an outdated version is refused."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count

from botmux.content.editing.declined import DECLINED, undo_decline
from botmux.content.editing.entries import EDITABLE, answer_hash, checked, made_id, question_key, version_of
from botmux.content.editing.limits import limits_of
from botmux.content.editing.log import EditLog
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.editing.merging import SETS, merged, patched, sides, touched
from botmux.content.editing.other_columns import entries_for_staff
from botmux.content.editing.release_entries import ReleaseEntries
from botmux.content.editing.review import shared_questions
from botmux.errors import BotmuxError, InvalidRequestError, NotFoundError, UnavailableError
from botmux.messages import tr
from botmux.runtime.release.store import Release
from botmux.search.models.workers import Workers
from botmux.v1.content_pb2 import Edit, Entry

_MAX_AUTHOR_CHARACTERS = 128


def entry_in(sheet: MergedEntries, entry_id: str, version: str = "") -> Entry:
    if entry_id not in sheet.entries:
        raise NotFoundError(tr('there is no entry "{entry}". It may have been deleted.', entry=sheet.name_of(entry_id)))
    if version and version != version_of(sheet.entries[entry_id]):
        raise BotmuxError(
            tr(
                '"{entry}" has changed since it was read. Read it again, and redo the edit.',
                entry=sheet.name_of(entry_id),
            )
        )
    return sheet.entries[entry_id]


def _check_exclusive(sheet: MergedEntries, entry: Entry) -> None:
    entry, had = checked(entry, sheet.bot), set(sheet.entries.get(entry.id, Entry()).questions)
    for problem in shared_questions(entry, (text for text in entry.questions if text not in had), sheet):
        raise BotmuxError(problem)


def _puts(sheet: MergedEntries, entries: Iterable[Entry]) -> list[Edit]:
    """The edits that store these entries. An entry with no id gets one, and an unchanged entry needs no edit."""
    made: dict[str, Entry] = {}
    for entry in (checked(given, sheet.bot) for given in entries):
        if unknown := set(entry.other_columns).difference(sheet.other_columns):
            raise InvalidRequestError(tr("the sheet has no column {column}.", column=min(unknown)[:200]))
        if not entry.id:
            stem = made_id(question_key(entry.questions[0]), limits_of(entry))
            ids = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            entry.id = next(new for new in ids if new not in sheet.entries and new not in made)
        made[entry.id] = entry
    edits = (Edit(id=entry.id, before=sheet.entries.get(entry.id), after=entry) for entry in made.values())
    return [edit for edit in edits if edit.before != edit.after]


def _undoing(sheet: MergedEntries, edit: Edit) -> Edit:
    """The edit that reverses this one. It is refused if a later edit has changed the same fields."""
    key = sheet.targets[edit.stamp]
    current, (before, after) = sheet.entries.get(key), sides(edit)
    held = sheet.merged[key].edits if key in sheet.merged else ()
    if held and held[-1] == edit:
        result = merged(key, sheet.filed.entries.get(key), held[:-1]).entry
    else:
        since = set(touched(after, current)) if after != current else set()
        if since & set(touched(before, after)) - (set() if None in (before, after, current) else SETS):
            raise BotmuxError(
                tr(
                    '"{entry}" has changed since edit {number}. Undo the later edits first.',
                    entry=sheet.name_of(key),
                    number=edit.number,
                )
            )
        result = patched(current, after, before)
        if result == current:
            raise BotmuxError(tr("nothing is left of edit {number} to undo.", number=edit.number))
    return Edit(id=key, before=current, after=result, undoes=edit.number)


class Editor:
    """When a call returns, its edit is durable and is being served by this process."""

    def __init__(self, log: EditLog, release: Callable[[], Release]) -> None:
        """`release` returns the release that is being served. Edits are made against its entries."""
        self._log, self._release, self._thread = log, release, Workers("editor", 1)
        self._stored: dict[str, tuple[str, ReleaseEntries]] = {}

    async def history(self) -> Sequence[Edit]:
        """All edits, oldest first. While the database is down, those that were last read."""
        with suppress(UnavailableError):
            await self._log.read()
        return self._log.edits

    async def sheet(self, bot: str) -> MergedEntries:
        return await self._thread.run(self._sheet, bot, await self.history())

    async def put(self, bot: str, entries: Callable[[MergedEntries], Iterable[Entry]], author: str = "") -> list[Edit]:
        """Stores new and changed entries atomically. `entries` is called with the sheet under the edit lock."""
        return await self._edit(bot, lambda sheet: _puts(sheet, entries(sheet)), author)

    async def add(self, bot: str, entry: Entry, author: str = "", exclusive: bool = False) -> Edit:
        """With `exclusive`, a question that another entry has is refused."""

        def new(sheet: MergedEntries) -> list[Entry]:
            if entry.id.strip() in sheet.entries:
                raise BotmuxError(
                    tr(
                        "{bot} already has an entry {id}. Change that, or give this one another id.",
                        bot=bot,
                        id=entry.id,
                    )
                )
            if exclusive:
                _check_exclusive(sheet, entry)
            return [entry]

        return (await self.put(bot, new, author))[0]

    async def change(
        self, bot: str, entry: Entry, version: str, author: str = "", exclusive: bool = False
    ) -> Edit | None:
        if not version:
            raise InvalidRequestError(tr("a change needs the version that came with the entry."))

        def changed(sheet: MergedEntries) -> list[Entry]:
            entry_in(sheet, entry.id, version)  # Raises if it is gone, or has changed.
            if exclusive:
                _check_exclusive(sheet, entry)
            return [entry]

        return next(iter(await self.put(bot, changed, author)), None)

    async def delete(self, bot: str, entry_id: str, version: str = "", author: str = "") -> Edit:
        return (await self._edit(bot, lambda s: [Edit(id=entry_id, before=entry_in(s, entry_id, version))], author))[0]

    async def undo(self, number: int, author: str = "") -> Edit:
        edits = await self._log.read()
        if not 1 <= number <= len(edits):
            raise NotFoundError(tr("there is no edit {number}.", number=number))
        if (edit := edits[number - 1]).bot == DECLINED:
            return await undo_decline(self._log, edit, author)
        return (await self._edit(edit.bot, lambda sheet: [_undoing(sheet, edit)], author))[0]

    async def resolve(self, bot: str, entry_id: str, use_file: bool, author: str = "") -> Edit:
        """Settles a clash between an entry's live edits and its file, in favour of one of them."""

        def resolving(sheet: MergedEntries) -> list[Edit]:
            served, filed = sheet.entries.get(entry_id), sheet.filed.entries.get(entry_id)
            if entry_id not in sheet.clashes and not (use_file and sheet.is_edited(entry_id)):
                raise NotFoundError(tr('there is no clash over "{entry}".', entry=sheet.name_of(entry_id)))
            if use_file:
                return [Edit(id=entry_id, before=served, after=filed, follows_file=True)]
            # Rebases the served version on the file's, so that the two no longer clash.
            return [Edit(id=entry_id, before=filed, after=served)]

        return (await self._edit(bot, resolving, author))[0]

    async def _edit(self, bot: str, make: Callable[[MergedEntries], list[Edit]], author: str) -> list[Edit]:
        if len(author) > _MAX_AUTHOR_CHARACTERS:
            raise InvalidRequestError(tr("author is over {limit} characters.", limit=_MAX_AUTHOR_CHARACTERS))
        # Fills the cache first, so that the lock is not held while a large sheet is read.
        await self._thread.run(self._sheet, bot, self._log.edits)

        def made(known: Sequence[Edit]) -> list[Edit]:
            edits = make(sheet := self._sheet(bot, known))
            for edit in edits:
                edit.bot, edit.author = bot, author
                # These two let MergedEntries find the entry again if a later file changes its id or its questions.
                edit.had_twin = any(len(sheet.with_question(text)) > 1 for text in edit.before.questions)
                if (filed := sheet.filed.entries.get(edit.id)) and answer_hash(filed) in sheet.filed.by_own_answer:
                    edit.answer_hash = answer_hash(filed)
            return edits

        return await self._log.append(lambda known: self._thread.run(made, known))

    def _sheet(self, bot: str, edits: Sequence[Edit]) -> MergedEntries:
        if bot not in EDITABLE:
            raise InvalidRequestError(tr("bot is {editable:or}.", editable=EDITABLE))
        release = self._release()
        if bot not in self._stored or self._stored[bot][0] != release.id:
            self._stored[bot] = release.id, entries_for_staff(release, bot)
        return self._stored[bot][1].sheet(edits)
