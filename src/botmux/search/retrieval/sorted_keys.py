"""Looks hashes up in a sorted array, which is mapped from disk where a dict would have to be loaded."""

from typing import Any

import numpy as np

from botmux.runtime.release.files import Ints


def rows_of(keys: Ints, wanted: Ints | np.integer[Any]) -> Ints:
    """The row of each wanted key, or 0 for one that is not there. `keys` ascend from a 0 that stands for those."""
    nearest = keys.searchsorted(wanted, "right") - 1
    rows: Ints = nearest * (keys.take(nearest) == wanted)
    return rows
