"""Makes the package botmux_client from botmux.client and botmux.v1, so that there is no second copy to keep in step.

It has a name of its own because two distributions that share a folder delete each other's files when uninstalled.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "botmux_client"
_PROTOS = ("answer", "router")
# Python's names for the stubs. Protobuf's names, such as botmux.v1.AskRequest, are the contract and must stay.
_MODULES = re.compile(r"\bbotmux(?=\.v1(?: import |\.\w+_pb2))")
_SHARED_POOL = "DESCRIPTOR = _descriptor_pool.Default()"
_OWN_POOL = f"from {PACKAGE}.v1 import POOL\nDESCRIPTOR = POOL"
_V1 = '''"""Generated stubs. They have their own pool: protobuf's default one refuses a second version of a file."""

from google.protobuf.descriptor_pool import DescriptorPool

POOL = DescriptorPool()
'''


def _moved(path: Path) -> str:
    return _MODULES.sub(PACKAGE, path.read_text("utf-8")).replace(_SHARED_POOL, _OWN_POOL)


class FromTheRepository(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if Path(self.root, "PKG-INFO").exists():
            return  # An sdist holds the package already.
        repository = Path(self.root).resolve().parent.parent
        source = repository / "src/botmux"
        stubs = (path for name in _PROTOS for path in (source / "v1").glob(f"{name}_pb2*"))
        files = {
            "__init__.py": _moved(source / "client.py"),
            "LICENSE": (repository / "LICENSE").read_text("utf-8"),
            "py.typed": "",
            "v1/__init__.py": _V1,
            **{f"v1/{path.name}": _moved(path) for path in stubs},
        }
        # It is deleted with this hook, which lasts as long as the build.
        self._scratch = TemporaryDirectory()
        Path(self._scratch.name, "v1").mkdir()
        for name, text in files.items():
            Path(self._scratch.name, name).write_text(text, "utf-8")
        build_data["force_include"][self._scratch.name] = PACKAGE
