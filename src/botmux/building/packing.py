"""Packs the exported models, for building on a machine that cannot reach the model hub."""

import tarfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from botmux.building.training.model_cache import Kind, exported
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, Settings
from botmux.language.detection import Language


def _models(languages: Sequence[Language], settings: Settings) -> Iterator[tuple[Kind, str]]:
    """Both default encoders of each language, since the choice between them changes as the content grows."""
    for language in languages:
        yield "encoder", MULTILINGUAL_ENCODER if language == "zh" else ENGLISH_ENCODER
        yield "encoder", f"support-encoder-{language}"
        yield "verifier", f"support-verifier-{language}"
    yield "encoder", settings.encoder
    yield "cross-encoder", settings.matching.cross_encoder
    yield "reader", settings.reader.english_model
    yield "reader", settings.reader.chinese_model


def pack_models(
    out: Path, languages: Sequence[Language], settings: Settings, bot_folder: Path, progress: Callable[[str], None]
) -> list[str]:
    """Writes a tar file to unpack into the cache, and returns the models' names. A model's folder needs no packing."""
    wanted = [(kind, name) for kind, name in _models(languages, settings) if not (bot_folder / name).is_dir()]
    folders = {exported(kind, name, bot_folder, progress): name for kind, name in wanted if name}
    with tarfile.open(out, "w") as archive:
        for folder in folders:
            archive.add(folder, folder.name)
    return list(folders.values())
