"""The contract between the build and a service's builder.

A builder module has `read(folder: BotFolder, settings: Settings) -> Content | None`. All content is read and
checked before anything is trained, so a fault is reported at once. None turns the bot off.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

from botmux.building.training.model_cache import Kind, exported
from botmux.building.vectors import VectorCache
from botmux.content.settings.bot import Settings
from botmux.content.wordings.items import Item
from botmux.language.rewriting import Rewriter
from botmux.runtime.release.store import link_tree
from botmux.search.models.encoder import Encoder


@dataclass(frozen=True, slots=True)
class Name:
    """An entity of the knowledge graph, spelled as in the content."""

    name: str
    aliases: tuple[str, ...] = ()
    # The relations that it is the subject of, and those that it is the object of.
    subject_of: tuple[str, ...] = ()
    object_of: tuple[str, ...] = ()


@dataclass(frozen=True)
class BuildContext:
    # This service's folder in the new release. It exists, and is empty.
    out: Path
    # With the languages and the encoder filled in.
    settings: Settings
    encoder: Encoder
    vectors: VectorCache
    rewriter: Rewriter
    # The graph's entities, for content that `uses_names`. Empty where there is no graph.
    names: Callable[[], Sequence[Name]]
    progress: Callable[[str], None]
    bot_folder: Path

    def add_model(self, kind: Kind, name: str, to: Path) -> None:
        """Puts the int8 ONNX form of a hub model or a local folder into the release."""
        link_tree(exported(kind, name, self.bot_folder, self.progress), to)


class Content(Protocol):
    """One bot's files, read and checked."""

    # Whether a change to the graph means that this bot is built again.
    uses_names: ClassVar[bool] = False

    def texts(self) -> Iterable[str]:
        """The words that users may use with this bot, as typed. They decide the languages."""

    def vocabulary(self) -> Iterable[str]:
        """All that messages are matched against, whose words are never corrected."""
        return self.texts()

    def names(self) -> Sequence[Name]:
        return ()

    def items(self) -> Iterable[Item]:
        """What can have wordings."""
        return ()

    def build(self, context: BuildContext) -> list[str]:
        """Writes the part, and returns a few lines that say what was made."""
