"""Makes each peer's own Python environment from its pinned requirements."""

import shutil
from pathlib import Path

from measuring.processes import Command, CommandError
from measuring.report import progress


def environment(root: Path, name: str, python: str) -> Path:
    """The environment's interpreter. It is installed again only when the requirements change."""
    folder, wanted = root / name, Path(__file__).with_name("requirements") / f"{name}.txt"
    interpreter, installed = folder / "bin/python", folder / "installed.txt"
    if installed.exists() and installed.read_bytes() == wanted.read_bytes():
        return interpreter
    progress(f"installing {name} into {folder}")
    root.mkdir(parents=True, exist_ok=True)
    log = root / f"{name}.log"
    if not interpreter.exists():
        if not (found := shutil.which(python)):
            raise CommandError(f"{name} needs {python}, which was not found. See --help.")
        Command([Path(found).absolute(), "-m", "venv", folder], log).run()
    Command([interpreter, "-m", "pip", "install", "--no-deps", "--requirement", wanted], log).run()
    shutil.copyfile(wanted, installed)
    return interpreter
