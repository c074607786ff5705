"""Builds the parts of a release, and reuses those whose inputs have not changed."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from botmux.building.context import BuildContext, Content, Name
from botmux.building.reading import FolderContent, completed
from botmux.building.training.model_cache import exported
from botmux.building.vectors import VectorCache
from botmux.content.editing.entries import EDITABLE
from botmux.content.settings.bot import Settings
from botmux.errors import BotmuxError, UnavailableError
from botmux.language.rewriting import Rewriter
from botmux.messages import LANGUAGES, labelled, tr, worded_in
from botmux.router.building.builder import RouterContent
from botmux.runtime.bots import Part, bot_name, load_bot
from botmux.runtime.release.files import checksums, digest
from botmux.runtime.release.formats import PART_FORMATS, code_digest
from botmux.runtime.release.manifest import Manifest, PartRecord
from botmux.runtime.release.store import ReleaseStore, link_tree
from botmux.runtime.rpc.remote_bot import RemoteBot
from botmux.runtime.rpc.replicas import Dialing, replicas_at
from botmux.search.models.encoder import Encoder
from botmux.v1.bot_pb2 import DescribeResponse
from botmux.version import VERSION

# Sections of bot.yaml that only serving reads, and those that only the part of the same name is built from.
_SERVING_SECTIONS = frozenset(("replies", "max_risk", "confidence", "llm", "widget"))
_OWN_SECTIONS = frozenset(("router", "kg", "task", "reader"))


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
