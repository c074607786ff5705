"""Reads a bot folder, builds the parts that have changed, and adds the release."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path

from botmux.building.context import BuildContext, Content, Name
from botmux.building.encoders import default_encoder
from botmux.building.entries import EntryContent
from botmux.building.training.model_cache import exported
from botmux.building.vectors import VectorCache
from botmux.content.editing.entries import EDITABLE
from botmux.content.editing.log import edits_to_json, read_edits
from botmux.content.editing.review import loose_ends
from botmux.content.files.folder import BotFolder
from botmux.content.out_of_scope import read_out_of_scope
from botmux.content.settings.bot import Settings
from botmux.content.settings.reading import check_bot_names, read_settings
from botmux.content.wordings.sheet import SHEET, ItemWordings, Row, read_rows, with_wordings
from botmux.errors import BotmuxError, UnavailableError
from botmux.language.detection import languages_of
from botmux.language.rewriting import Rewriter
from botmux.messages import LANGUAGES, labelled, tr, worded_in
from botmux.router.building.builder import RouterContent
from botmux.runtime.bots import BUILT_IN, Part, bot_name, load_bot
from botmux.runtime.release.files import checksums, digest, write_json
from botmux.runtime.release.formats import PART_FORMATS, code_digest
from botmux.runtime.release.manifest import Manifest, PartRecord
from botmux.runtime.release.state import ReleaseState
from botmux.runtime.release.store import Release, ReleaseStore, link_tree
from botmux.runtime.rpc.remote_bot import RemoteBot
from botmux.runtime.rpc.replicas import Dialing, replicas_at
from botmux.runtime.stores.location import Location
from botmux.runtime.wiring.current import location_of
from botmux.search.models.encoder import Encoder
from botmux.v1.bot_pb2 import DescribeResponse
from botmux.v1.content_pb2 import Edit
from botmux.version import VERSION

_LANGUAGE_SAMPLE = 2000
_UNUSED_NAMED = 20
# Sections of bot.yaml that only serving reads, and those that only the part of the same name is built from.
_SERVING_SECTIONS = frozenset(("replies", "max_risk", "confidence", "llm", "widget"))
_OWN_SECTIONS = frozenset(("router", "kg", "task", "reader"))


@dataclass(frozen=True)
class _Source:
    content: Content
    # Checksums of the files that it was read from.
    files: dict[str, str]
    # The live edits that its files do not hold yet.
    edits: Sequence[Edit] = ()


def _read_sources(folder: BotFolder, settings: Settings, files: dict[str, str]) -> dict[str, _Source]:
    sources = {}
    for name in BUILT_IN:
        before = len(folder.used)
        if content := import_module(f"botmux.services.{name}.builder").read(folder, settings):
            sources[name] = _Source(content, {file: files[file] for file in map(folder.name_of, folder.used[before:])})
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
    sources: dict[str, _Source], edits: Sequence[Edit], rejects: Sequence[str], warn: Callable[[str], None]
) -> dict[str, _Source]:
    """Entries that were added to a bot with no file turn that bot on."""
    edited = dict(sources)
    for name in EDITABLE:
        source = sources.get(name)
        filed = source.content if source else None
        content = replace(filed if isinstance(filed, EntryContent) else EntryContent(name, (), rejects), edits=edits)
        sheet = content.sheet
        if source or sheet.entries:
            pending = [edit for chain in sheet.pending.values() for edit in chain]
            edited[name] = _Source(content, source.files if source else {}, pending)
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


def completed(settings: Settings, sources: dict[str, _Source]) -> Settings:
    sample = (text for source in sources.values() for text in islice(source.content.texts(), _LANGUAGE_SAMPLE))
    settings = settings.model_copy(update={"languages": settings.languages or languages_of(sample)})
    contents = {name: source.content for name, source in sources.items()}
    return settings.model_copy(update={"encoder": settings.encoder or default_encoder(settings, contents)})


def _wordings_in(rows: Sequence[Row], sources: dict[str, _Source], folder: BotFolder) -> list[ItemWordings]:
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


async def _describe_remote(name: str, address: str) -> DescribeResponse:
    try:
        async with replicas_at(name, address, Dialing.configured()) as replicas:
            examples = (await RemoteBot(replicas).describe()).examples
    except UnavailableError as error:
        raise BotmuxError(
            tr("{error}. Start it before the build, which asks it what it can answer.", error=error)
        ) from None
    if not examples:
        raise BotmuxError(
            tr("the {name} bot described itself with no examples, so nothing would be routed to it.", name=name)
        )
    return DescribeResponse(name=name, examples=examples)


class _Build:
    """Makes the parts of one release in a staging folder, reusing those of other releases that would be the same."""

    def __init__(
        self,
        store: ReleaseStore,
        models: Path,
        staged: Path,
        settings: Settings,
        names: Callable[[], Sequence[Name]],
        progress: Callable[[str], None],
    ) -> None:
        self._store, self._models, self._staged = store, models, staged
        self._settings, self._names, self._progress = settings, names, progress
        self.parts: dict[str, PartRecord] = {}
        link_tree(exported("encoder", settings.encoder, models, progress), staged / "encoder")
        self._encoder = Encoder(staged / "encoder")
        self._record(
            "encoder",
            self._encoder.tag,
            [tr("{encoder}, for {languages:and}", encoder=settings.encoder, languages=settings.languages)],
        )

    def _record(self, name: str, inputs: str, report: Sequence[str]) -> None:
        files = checksums(self._staged / name)
        reports = {language: tuple(worded_in(language, line) for line in report) for language in LANGUAGES}
        self.parts[name] = PartRecord(
            format=PART_FORMATS[name], inputs=inputs, report=reports.pop("en"), translations=reports, files=files
        )

    def describe(self, name: str) -> DescribeResponse:
        return asyncio.run(load_bot(name, Part(self._staged / name, self._settings, self._encoder)).describe())

    def add(self, name: str, content: Content, *inputs: object) -> None:
        others = {*_SERVING_SECTIONS, *_OWN_SECTIONS} - {name}
        made_from = digest(code_digest(), self._encoder.tag, self._settings.model_dump(exclude=others), inputs)
        out = self._staged / name
        for release in (*self._store.all(), *self._store.trials()):
            if (old := release.manifest.parts.get(name)) and old.inputs == made_from and release.is_intact(name):
                self._progress(tr("{name}: unchanged", name=bot_name(name)))
                link_tree(release.folder / name, out)
                self.parts[name] = old
                return

        def progress(line: str) -> None:
            self._progress(labelled(bot_name(name), line))

        progress(tr("building"))
        out.mkdir()
        vectors = VectorCache(self._store.work / "cache", self._encoder, progress)
        rewriter = Rewriter(self._settings.synonyms)
        context = BuildContext(
            out, self._settings, self._encoder, vectors, rewriter, self._names, progress, self._models
        )
        self._record(name, made_from, content.build(context))


@dataclass(frozen=True)
class FolderContent:
    settings: Settings
    sources: dict[str, _Source]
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


def build_parts(
    root: Path, models: Path, read: FolderContent, staged: Path, progress: Callable[[str], None]
) -> Manifest:
    """`models` is the folder that the settings' paths are relative to."""
    sources, out_of_scope, graph = read.sources, read.out_of_scope, read.sources.get("kg")
    added = [asyncio.run(_describe_remote(name, address)) for name, address in read.settings.router.bots.items()]
    settings = completed(read.settings, sources)
    job = _Build(ReleaseStore(root), models, staged, settings, cache(graph.content.names) if graph else tuple, progress)
    for name, source in sources.items():
        uses_graph = graph and source.content.uses_names and (graph.files, settings.kg)
        # A bot that has only live edits has read no file, and still learns from out_of_scope.txt.
        rejects = out_of_scope if name in EDITABLE else []
        stamps = [edit.stamp for edit in source.edits]
        job.add(name, source.content, source.files, stamps, rejects, read.models, uses_graph)
    contents = {name: source.content for name, source in sources.items()}
    router = RouterContent(contents, added, job.describe, out_of_scope, read.wordings)
    job.add("router", router, job.parts, added, out_of_scope, [(w.wordings, w.near_misses) for w in read.wordings])
    described = settings.model_dump(mode="json")
    return Manifest(
        version=VERSION, code=code_digest(), content=digest(read.files), settings=described, parts=job.parts
    )


@dataclass(frozen=True)
class Builder:
    root: Path
    progress: Callable[[str], None]
    warn: Callable[[str], None]
    # Of the live edits.
    location: Location

    def make(self, content: Path, staged: Path, trial: bool = False) -> Release:
        """Adds a release that is not live, while `ReleaseStore.building`. `content` is from `keep_content`."""
        self.progress(tr("reading the content"))
        read = read_folder(BotFolder(content, self.warn), lambda: edits_at(self.location, self.warn))
        manifest = build_parts(self.root, self.root, read, staged, self.progress)
        write_json(staged / "edits.json", edits_to_json(edit for one in read.sources.values() for edit in one.edits))
        return ReleaseStore(self.root).add(staged, manifest, trial)

    def trial(self) -> Release:
        """Builds the bot folder for testing. No server is affected."""
        with (store := ReleaseStore(self.root)).building() as staged:
            return self.make(store.keep_content(self.root), staged, trial=True)

    def build(self, candidate: bool = False, check: Callable[[Path], None] | None = None) -> Release:
        """`check` is given the content first, and may refuse it. If anything fails, the last release stays current."""
        store = ReleaseStore(self.root)
        switches = store.state().switches
        with store.building() as staged:
            # A copy, made under the lock: what is kept is what was built, and the last build has the newest content.
            content = store.keep_content(self.root)
            if check:
                check(content)
            release = self.make(content, staged)

            def transition(state: ReleaseState) -> ReleaseState:
                overtaken = state.switches != switches
                return state.propose(release.ref) if candidate or overtaken else state.publish(release.ref)

            current = store.change(transition).current.id
        if not candidate and current != release.id:
            raise BotmuxError(
                tr(
                    "someone switched to release {current} during the build, and it stays current. Release {id} is a"
                    " candidate. To make it current, build again.",
                    current=current,
                    id=release.id,
                )
            )
        return release


def build(root: Path, progress: Callable[[str], None], warn: Callable[[str], None]) -> Release:
    """Builds a bot folder, with the live edits of its own stores, and makes the release current."""
    return Builder(root, progress, warn, location_of(root, None)).build()
