"""Keeps each exported transformer in the user's cache, so that it is exported once."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from filelock import FileLock

from botmux.building.training.hub import WITHOUT_THE_HUB, reach_hub
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.release.files import checksum

Kind = Literal["encoder", "cross-encoder", "reader", "verifier"]
_EXPORT_VERSION = 2
# The hub commit of each default model, so that every machine builds with the same weights. Others follow `main`.
REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "distilbert/distilbert-base-cased-distilled-squad": "564e9b582944a57a3e586bbb98fd6f0a4118db7f",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
}
# botmux's own models. Each is one of those, with a small shipped delta that was tuned on customer-service text.
TUNED = {
    "support-encoder-en": "sentence-transformers/all-mpnet-base-v2",
    "support-encoder-zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "support-verifier-en": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "support-verifier-zh": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}


def delta_file(name: str) -> Path:
    return Path(__file__).parent / "data" / f"{name}.npz"


def cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("BOTMUX_CACHE") or Path(home) / "botmux")


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """A folder of the cache. `make` creates it if it is not there; it appears whole or not at all."""
    folder = cache_folder() / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                partial = Path(f"{folder}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                make(partial)
                partial.rename(folder)
    return folder


def model_source(name: str, bot_folder: Path) -> str:
    """A folder's absolute path, if there is one of that name. Otherwise it is a hub name."""
    local = bot_folder / Path(name).expanduser()
    return str(local.resolve()) if local.is_dir() else name


def loadable_source(name: str, bot_folder: Path) -> str:
    """As `model_source`, for a model whose original weights are about to be loaded."""
    source = model_source(name, bot_folder)
    if not Path(source).is_absolute():
        base = TUNED.get(source, source)
        try:
            reach_hub(base, REVISIONS.get(base))
        except ValueError:
            raise BotmuxError(tr("the model {name} is neither a folder nor a hub name.", name=name)) from None
    return source


def exported(kind: Kind, name: str, bot_folder: Path, progress: Callable[[str], None]) -> Path:
    """The folder of the int8 ONNX form of a model, named by hub name or by a folder relative to the bot's."""
    source = model_source(name, bot_folder)
    local = bot_folder / source
    files = sorted(path for path in local.rglob("*") if path.is_file()) if local.is_dir() else []
    revision = REVISIONS.get(source) or [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    if source in TUNED:
        revision = REVISIONS[TUNED[source]] + checksum(delta_file(source))
    identity = repr((_EXPORT_VERSION, kind, source, revision))

    def export(out: Path) -> None:
        progress(tr("fetching {name} and exporting it to ONNX (once on this machine)", name=name))
        loadable_source(name, bot_folder)
        from botmux.building.training.transformers import export_pretrained  # Imports PyTorch.

        try:
            export_pretrained(kind, source, out)
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise BotmuxError(
                tr(
                    "cannot load the {kind} {name}: {cause} Check its name. {without_the_hub}",
                    kind=kind,
                    name=name,
                    cause=cause,
                    without_the_hub=WITHOUT_THE_HUB,
                )
            ) from None

    return cached(f"{Path(source).name}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}", export)
