"""botmux, run through its command at default settings."""

import compileall
import random
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path

from botmux.admin.evaluation.cases import LabelledCase, read_cases
from botmux.building.training.model_cache import exported
from botmux.content.settings.bot import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from botmux.language.detection import languages_of
from botmux.runtime.release.store import WORK_FOLDER

from . import callers
from .load import Ask, Load, load
from .processes import Command, Cost, Server, free_port
from .report import progress

# Connects to a port.
Caller = Callable[[int], AbstractAsyncContextManager[Ask]]


@dataclass(frozen=True)
class Serving:
    server: Server
    port: int
    http_port: int


@cache
def _compile() -> None:
    """pip compiles what it installs, the peers included, but not a working copy."""
    for package in ("botmux", "botmux.router", "botmux.services"):
        compileall.compile_dir(import_module(package).__path__[0], quiet=1)


def botmux(work: Path, command: str, *arguments: object) -> Command:
    _compile()
    return Command([sys.executable, "-m", "botmux", command, *arguments], work / f"{command}.log")


def default_encoder(texts: Iterable[str]) -> Path:
    """The folder of the ONNX encoder that a build takes for such content."""
    model = MULTILINGUAL_ENCODER if "zh" in languages_of(texts) else ENGLISH_ENCODER
    return exported("encoder", model, Path(), progress)


def copy_content(source: Path, bot: Path) -> None:
    """Leaves out earlier builds and their caches, and the permissions of a folder that is read-only."""
    for path in source.rglob("*"):
        if path.is_file() and WORK_FOLDER not in (name := path.relative_to(source)).parts:
            (bot / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, bot / name)


def sample_cases(path: Path, most: int | None) -> list[LabelledCase]:
    """Shuffled alike on every run, so that any first part is a fair sample."""
    cases = read_cases(path)
    random.Random(0).shuffle(cases)
    return cases[:most]


def build(bot: Path) -> Cost:
    return botmux(bot.parent, "build", bot).run()


@contextmanager
def serving(bot: Path, *options: str, **environment: str) -> Iterator[Serving]:
    port, http_port = free_port(), free_port()
    ports = ("--port", port, "--http-port", http_port, "--metrics-port", free_port())
    command = replace(botmux(bot.parent, "serve", bot, *ports, *options), environment=environment)
    with command.serving("botmux is serving") as server:
        yield Serving(server, port, http_port)


def served(bot: Path, messages: Sequence[str], *options: str, caller: Caller = callers.unary) -> Load:
    with serving(bot, *options) as running:
        port = running.http_port if caller is callers.http else running.port
        return load(running.server, partial(caller, port), messages)
