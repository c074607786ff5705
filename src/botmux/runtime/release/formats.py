"""Says which builds this code can serve, and whether they were built by other code."""

from functools import cache
from pathlib import Path

import botmux
from botmux.runtime.release.files import checksums, digest

# Raise a part's number when new code would misread its old files, or old code its new files or settings.
# A release with any other number is never loaded: `botmux upgrade` builds it again from its content.
PART_FORMATS = {"encoder": 1, "kg": 3, "faq": 3, "task": 3, "chitchat": 3, "reader": 3, "router": 3}
# A change to these cannot affect a build.
_NO_PART_IN_BUILDS = {"admin", "channels", "cli", "client.py", "examples", "__pycache__"}


@cache
def code_digest() -> str:
    """A hash of the code and the shipped models. A part that other code built is stale, whatever its format."""
    root = Path(botmux.__file__).parent
    tops = [top for top in root.iterdir() if top.name not in _NO_PART_IN_BUILDS and top.name[0] != "."]
    files = (path for top in tops for path in (top, *top.rglob("[!.]*")) if path.parent.name != "__pycache__")
    return digest(checksums(root, filter(Path.is_file, files)))
