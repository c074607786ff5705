"""botmux build"""

import sys
import time
from argparse import Namespace

from botmux.app.build import build


def run(options: Namespace) -> None:
    started = time.monotonic()

    def progress(line: str) -> None:
        print(f"[{time.monotonic() - started:5.1f} s] {line}", file=sys.stderr)

    release = build(options.folder, progress, lambda line: print(f"warning: {line}", file=sys.stderr))
    for name, part in release.manifest.parts.items():
        for number, line in enumerate(part.report):
            print(f"{'' if number else name:10}{line}")
    print(f"Release {release.id} is current, after {time.monotonic() - started:.1f} s: {release.folder}")
