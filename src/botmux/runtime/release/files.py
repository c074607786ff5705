"""The data files of a release: JSON and plain arrays, never pickles."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(root: Path, files: Iterable[Path] | None = None) -> dict[str, str]:
    files = filter(Path.is_file, root.rglob("*")) if files is None else files
    return {path.relative_to(root).as_posix(): checksum(path) for path in sorted(files)}


def flush(path: Path) -> None:
    """Calls fsync on a file or a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode(errors="backslashreplace")).hexdigest()[:16]


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")), "utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_arrays(folder: Path, **arrays: NDArray[Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def read_array(folder: Path, name: str) -> NDArray[Any]:
    """Mapped and read-only: pages are loaded as they are used, and shared between processes."""
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
