"""Writes the Python stubs of protos/ into a folder: src/ unless another is named."""

import os
import sys
import sysconfig
from importlib.resources import files
from pathlib import Path

from grpc_tools import protoc

ROOT = Path(__file__).resolve().parent.parent


def generate(out: Path) -> int:
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    protos = sorted(map(str, (ROOT / "protos").rglob("*.proto")))
    includes = [f"-I{ROOT / 'protos'}", f"-I{files('grpc_tools') / '_proto'}"]
    outputs = [f"--python_out={out}", f"--grpc_python_out={out}", f"--mypy_out=quiet:{out}"]
    return int(protoc.main(["protoc", *includes, *outputs, f"--mypy_grpc_out=quiet:{out}", *protos]))


if __name__ == "__main__":
    sys.exit(generate(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "src"))
