"""Turns a bot folder into a release."""

import asyncio
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path

from filelock import FileLock

import botmux
from botmux.building.context import BuildContext, Content, Name
from botmux.building.entries import EntryContent
from botmux.building.training.model_cache import exported
from botmux.building.vectors import VectorCache
from botmux.content.editing.entries import EDITABLE
from botmux.content.editing.log import read_edits
from botmux.content.editing.review import loose_ends
from botmux.content.files.folder import BotFolder
from botmux.content.out_of_scope import read_out_of_scope
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, Settings
from botmux.content.settings.reading import check_bot_names, read_settings
from botmux.errors import BotmuxError, UnavailableError
from botmux.language.detection import languages_of
from botmux.language.rewriting import Rewriter
from botmux.router.building.builder import RouterContent
from botmux.runtime.bots import BUILT_IN, Part, load_bot
from botmux.runtime.release.manifest import Manifest, PartRecord, checksums, digest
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


@dataclass(frozen=True)
class _Source:
    content: Content
    # Checksums of the files that it was read from.
    files: dict[str, str]
    # Those of the live edits that its files do not hold yet.
    stamps: Sequence[str] = ()


@cache
def _code_digest() -> str:
    """A part is not reused across a change of the code or of the shipped models."""
    roots = (
        Path(module.__path__[0])
        for module in (botmux, import_module("botmux.router"), import_module("botmux.services"))
    )
    return digest(
        [checksums(root, (p for p in root.rglob("*.*") if p.is_file() and p.suffix != ".pyc")) for root in roots]
    )


def _read_sources(folder: BotFolder, settings: Settings, files: dict[str, str]) -> dict[str, _Source]:
    sources = {}
    for name in BUILT_IN:
        before = len(folder.used)
        if content := import_module(f"botmux.services.{name}.builder").read(folder, settings):
            sources[name] = _Source(content, {file: files[file] for file in map(folder.name_of, folder.used[before:])})
    return sources


def _edits_at(location: Location, warn: Callable[[str], None]) -> Sequence[Edit]:
    try:
        return asyncio.run(read_edits(location))
    except UnavailableError as error:
        warn(f"the live edits cannot be read ({error}). They are not trained on, and still hold when it is served.")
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
            stamps = [edit.stamp for chain in sheet.pending.values() for edit in chain]
            edited[name] = _Source(content, source.files if source else {}, stamps)
        for entry_id, clash in sheet.clashes.items():
            warn(f"a live edit of {name} clashes with the file over {entry_id}: {clash}. The edit holds.")
        for line in islice((line for e in sheet.entries.values() for line in loose_ends(e, sheet)), _UNUSED_NAMED):
            warn(line)
    return {name: edited[name] for name in BUILT_IN if name in edited}


def _completed(settings: Settings, sources: dict[str, _Source]) -> Settings:
    sample = (text for source in sources.values() for text in islice(source.content.texts(), _LANGUAGE_SAMPLE))
    languages = settings.languages or languages_of(sample)
    encoder = settings.encoder or (MULTILINGUAL_ENCODER if "zh" in languages else ENGLISH_ENCODER)
    return settings.model_copy(update={"languages": languages, "encoder": encoder})


def _warn_of_unused(folder: BotFolder) -> None:
    unused = [folder.name_of(path) for path in sorted(set(folder.files) - set(folder.used))]
    unused = [name for name in unused if not name.startswith("tests/")]  # What `botmux eval` is given.
    if unused:
        more = f" and {len(unused) - _UNUSED_NAMED} more" if len(unused) > _UNUSED_NAMED else ""
        folder.warn(f"not used: {', '.join(unused[:_UNUSED_NAMED])}{more}")


async def _describe_remote(name: str, address: str) -> DescribeResponse:
    try:
        async with replicas_at(name, address, Dialing.configured()) as replicas:
            examples = (await RemoteBot(replicas).describe()).examples
    except UnavailableError as error:
        raise BotmuxError(f"{error}. Start it before the build, which asks it what it can answer.") from None
    if not examples:
        raise BotmuxError(f"the {name} bot described itself with no examples, so nothing would be routed to it.")
    return DescribeResponse(name=name, examples=examples)


class _Build:
    """Makes the parts of one release in a staging folder, reusing those of the last release that did not change."""

    def __init__(
        self, root: Path, settings: Settings, names: Callable[[], Sequence[Name]], progress: Callable[[str], None]
    ) -> None:
        self._root, self._settings, self._names, self._progress = root, settings, names, progress
        self._store = ReleaseStore(root)
        self._last = None
        with suppress(BotmuxError):
            self._last = self._store.last_built()
        self.staged = self._store.work / "staging"
        shutil.rmtree(self.staged, ignore_errors=True)
        link_tree(exported("encoder", settings.encoder, root, progress), self.staged / "encoder")
        self._encoder = Encoder(self.staged / "encoder")
        report = (f"{settings.encoder}, for {' and '.join(settings.languages)}",)
        self.parts = {
            "encoder": PartRecord(inputs=self._encoder.tag, report=report, files=checksums(self._encoder.folder))
        }

    def describe(self, name: str) -> DescribeResponse:
        return asyncio.run(load_bot(name, Part(self.staged / name, self._settings, self._encoder)).describe())

    def add(self, name: str, content: Content, *inputs: object) -> None:
        others = {"router", "replies", "max_risk", "kg", "task", "reader"} - {name}
        made_from = digest(_code_digest(), self._encoder.tag, self._settings.model_dump(exclude=others), inputs)
        out = self.staged / name
        old = self._last.manifest.parts.get(name) if self._last else None
        if self._last and old and old.inputs == made_from and self._last.is_intact(name):
            self._progress(f"{name}: unchanged")
            link_tree(self._last.folder / name, out)
            self.parts[name] = old
            return

        def progress(line: str) -> None:
            self._progress(f"{name}: {line}")

        progress("building")
        out.mkdir()
        vectors = VectorCache(self._store.work / "cache", self._encoder, progress)
        rewriter = Rewriter(self._settings.synonyms)
        context = BuildContext(out, self._settings, self._encoder, vectors, rewriter, self._names, progress, self._root)
        report = tuple(content.build(context))
        self.parts[name] = PartRecord(inputs=made_from, report=report, files=checksums(out))


@dataclass(frozen=True)
class Reading:
    settings: Settings
    sources: dict[str, _Source]
    out_of_scope: list[str]
    # Checksums of all the folder's files, and of the models among them.
    files: dict[str, str]
    models: dict[str, str]


def read_content(root: Path, location: Location, warn: Callable[[str], None]) -> Reading:
    """Reads and checks a bot folder, with the live edits of `location`. Nothing is trained."""
    folder = BotFolder(root, warn)
    files = checksums(root, folder.files)
    settings = read_settings(folder)
    models = {file: files[file] for file in map(folder.name_of, folder.used) if not file.lower().startswith("bot.y")}
    sources = _read_sources(folder, settings, files)
    out_of_scope = read_out_of_scope(folder)
    sources = _edited(sources, _edits_at(location, warn), out_of_scope, warn)
    _warn_of_unused(folder)
    if not sources:
        raise BotmuxError(
            "the bot has no content. It needs one of faq.csv, chitchat.csv, kg.csv, tasks.yaml and docs/."
        )
    check_bot_names(settings, list(sources))
    return Reading(settings, sources, out_of_scope, files, models)


def build(
    root: Path,
    progress: Callable[[str], None],
    warn: Callable[[str], None],
    current: bool = True,
    *,
    content: Path | None = None,
    location: Location | None = None,
) -> Release:
    """Builds a release, by default to be the current one. If anything fails, the last release stays current.

    `content` is a folder to read in the place of `root`, such as one with uploads. The live edits come from
    `location`, or else from the bot folder's own stores.
    """
    progress("reading the content")
    read = read_content(content or root, location or location_of(root, None), warn)
    settings, sources, out_of_scope = read.settings, read.sources, read.out_of_scope
    added = [asyncio.run(_describe_remote(name, address)) for name, address in settings.router.bots.items()]
    settings, graph, store = _completed(settings, sources), sources.get("kg"), ReleaseStore(root)
    store.work.mkdir(exist_ok=True)
    (store.work / ".gitignore").write_text("*\n")
    with FileLock(store.work / "build.lock"):
        job = _Build(root, settings, cache(graph.content.names) if graph else tuple, progress)
        try:
            for name, source in sources.items():
                uses_graph = graph and source.content.uses_names and (graph.files, settings.kg)
                job.add(name, source.content, source.files, source.stamps, read.models, uses_graph)
            contents = {name: source.content for name, source in sources.items()}
            job.add(
                "router", RouterContent(contents, added, job.describe, out_of_scope), job.parts, added, out_of_scope
            )
            manifest = Manifest(version=VERSION, content=digest(read.files), settings=settings, parts=job.parts)
            return store.publish(job.staged, manifest, current)
        finally:
            shutil.rmtree(job.staged, ignore_errors=True)
