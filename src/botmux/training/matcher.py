from collections.abc import Sequence
from pathlib import Path

import numpy as np

from botmux.building.context import BuildContext
from botmux.release.files import write_arrays


def train_matcher(
    entries: Sequence[Sequence[str]], out: Path, context: BuildContext, rejects: Sequence[str] = ()
) -> list[str]:
    centres = np.array([context.vectors([context.rewriter.prepare(t) for t in e[:60]]).mean(0) for e in entries])
    write_arrays(out, centres=centres / np.linalg.norm(centres, axis=1, keepdims=True))
    return []
