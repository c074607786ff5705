"""Reads a bot folder for the LLM that writes its wordings."""

from collections.abc import Callable
from pathlib import Path

from botmux.building.reading import completed, edits_at, read_folder
from botmux.content.files.folder import BotFolder
from botmux.content.wordings.sheet import SHEET
from botmux.errors import BotmuxError
from botmux.llm.enrichment import Enrichment
from botmux.messages import tr
from botmux.runtime.stores.location import Location


def enrichment_of(
    root: Path, out: Path, location: Location, progress: Callable[[str], None], warn: Callable[[str], None]
) -> Enrichment:
    """`out` is the folder that has the sheet. `location` is that of the live edits, which count as content."""

    def warn_of_content(line: str) -> None:
        if not line.startswith(f"{SHEET}:"):  # That it is out of date is what this run mends.
            warn(line)

    read = read_folder(BotFolder(root, warn_of_content), lambda: edits_at(location, warn))
    if not read.settings.llm:
        raise BotmuxError(tr("bot.yaml names no LLM. Add a section such as llm: {{url: https://HOST/v1, model: NAME}}"))
    items = [item for source in read.sources.values() for item in source.content.items()]
    return Enrichment(out, items, read.settings.llm, completed(read.settings, read.sources).languages, progress)
