"""Reads and checks a bot folder with its live edits, before anything is trained."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import islice

from botmux.building.context import Content
from botmux.building.encoders import default_encoder
from botmux.building.entries import EntryContent
from botmux.content.editing.entries import EDITABLE
from botmux.content.editing.log import read_edits
from botmux.content.editing.review import loose_ends
from botmux.content.files.folder import BotFolder
from botmux.content.out_of_scope import read_out_of_scope
from botmux.content.settings.bot import Settings
from botmux.content.settings.reading import check_bot_names, read_settings
from botmux.content.wordings.sheet import SHEET, ItemWordings, Row, read_rows, with_wordings
from botmux.errors import BotmuxError, UnavailableError
from botmux.language.detection import languages_of
from botmux.messages import tr
from botmux.runtime.bots import BUILT_IN, bot_name
from botmux.runtime.release.files import checksums
from botmux.runtime.stores.location import Location
from botmux.v1.content_pb2 import Edit

_LANGUAGE_SAMPLE = 2000
_UNUSED_NAMED = 20


@dataclass(frozen=True)
class Source:
    content: Content
    # Checksums of the files that it was read from.
    files: dict[str, str]
    # The live edits that its files do not hold yet.
    edits: Sequence[Edit] = ()


def _read_sources(folder: BotFolder, settings: Settings, files: dict[str, str]) -> dict[str, Source]:
    sources = {}
    for name in BUILT_IN:
        before = len(folder.used)
        if content := import_module(f"botmux.services.{name}.builder").read(folder, settings):
            sources[name] = Source(content, {file: files[file] for file in map(folder.name_of, folder.used[before:])})
    return sources


def edits_at(location: Location, warn: Callable[[str], None]) -> Sequence[Edit]:
    try:
        return asyncio.run(read_edits(location))
    except UnavailableError as error:
        warn(
            tr(
                "the live edits cannot be read ({error}). They are not trained on, and still hold when it is served.",
                error=error,
            )
        )
        return ()


def _edited(
    sources: dict[str, Source], edits: Sequence[Edit], rejects: Sequence[str], warn: Callable[[str], None]
) -> dict[str, Source]:
    """Applies the live edits to the FAQ and chit-chat. An added entry turns on a bot that has no file."""
    edited = dict(sources)
    for name in EDITABLE:
        source = sources.get(name)
        filed = source.content if source else None
        content = replace(filed if isinstance(filed, EntryContent) else EntryContent(name, (), rejects), edits=edits)
        sheet = content.sheet
        if source or sheet.entries:
            pending = [edit for chain in sheet.pending.values() for edit in chain]
            edited[name] = Source(content, source.files if source else {}, pending)
        for entry_id, clash in sheet.clashes.items():
            warn(
                tr(
                    'a live edit of {name} clashes with the file over "{entry}": {clash}. The edit holds.',
                    name=bot_name(name),
                    entry=sheet.name_of(entry_id),
                    clash=clash,
                )
            )
        for line in islice((line for e in sheet.entries.values() for line in loose_ends(e, sheet)), _UNUSED_NAMED):
            warn(line)
    return {name: edited[name] for name in BUILT_IN if name in edited}


def completed(settings: Settings, sources: dict[str, Source]) -> Settings:
    """The settings with the languages and the encoder filled in from the content, where bot.yaml leaves them out."""
    sample = (text for source in sources.values() for text in islice(source.content.texts(), _LANGUAGE_SAMPLE))
    settings = settings.model_copy(update={"languages": settings.languages or languages_of(sample)})
    contents = {name: source.content for name, source in sources.items()}
    return settings.model_copy(update={"encoder": settings.encoder or default_encoder(settings, contents)})


def _wordings_in(rows: Sequence[Row], sources: dict[str, Source], folder: BotFolder) -> list[ItemWordings]:
    if not rows:
        return []
    found, stale = with_wordings((item for source in sources.values() for item in source.content.items()), rows)
    if stale:
        folder.warn(
            tr(
                "{sheet}: {count:,} {count:row is|rows are} not used, since their content has changed or gone, as {id}"
                " has. `botmux enrich` replaces those that nobody edited. To keep a row, empty its version.",
                sheet=SHEET,
                count=len(stale),
                id=stale[0].id,
            )
        )
    return found if any(one.wordings for one in found) else []


def _warn_of_unused(folder: BotFolder) -> None:
    unused = [folder.name_of(path) for path in sorted(set(folder.files) - set(folder.used))]
    unused = [name for name in unused if not name.startswith("tests/")]  # What `botmux eval` is given.
    if unused:
        more = tr(" and {count} more", count=len(unused) - _UNUSED_NAMED) if len(unused) > _UNUSED_NAMED else ""
        folder.warn(tr("not used: {unused}{more}", unused=unused[:_UNUSED_NAMED], more=more))


@dataclass(frozen=True)
class FolderContent:
    settings: Settings
    sources: dict[str, Source]
    out_of_scope: list[str]
    # Checksums of all the folder's files, and of the models among them.
    files: dict[str, str]
    models: dict[str, str]
    # Every item of the content, or none if no item has wordings.
    wordings: Sequence[ItemWordings]
    wording_rows: Sequence[Row]


def read_folder(folder: BotFolder, edits: Callable[[], Sequence[Edit]]) -> FolderContent:
    """Reads and checks a bot folder, with its live edits. Nothing is trained."""
    files = checksums(folder.root, folder.files)
    settings = read_settings(folder)
    models = {file: files[file] for file in map(folder.name_of, folder.used) if not file.lower().startswith("bot.y")}
    sources = _read_sources(folder, settings, files)
    out_of_scope = read_out_of_scope(folder)
    sources = _edited(sources, edits(), out_of_scope, folder.warn)
    wordings = _wordings_in(rows := read_rows(folder), sources, folder)
    _warn_of_unused(folder)
    if not sources:
        raise BotmuxError(
            tr("the bot has no content. It needs one of faq.csv, chitchat.csv, kg.csv, tasks.yaml and docs/.")
        )
    check_bot_names(settings, list(sources))
    return FolderContent(settings, sources, out_of_scope, files, models, wordings, rows)
