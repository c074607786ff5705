"""Each task's BIO tags, and the weight columns that are summed to score each tag.

Some columns are shared between tags and between tasks, so that one task's cities help another's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from botmux.runtime.release.files import Floats, Ints
from botmux.services.task.tagging.tagger import FORBIDDEN


@dataclass(frozen=True)
class TagSet:
    slots: tuple[str, ...]
    # The columns that this task uses, and [those columns, tags]: how much each adds to each tag.
    columns: Ints
    mix: Floats

    @property
    def count(self) -> int:
        return 2 * len(self.slots) + 1

    def allowed(self) -> Floats:
        """[tags + 1, tags + 1], where the last stands for the sentence's edge: 0, or FORBIDDEN."""
        table = np.zeros((self.count + 1, self.count + 1), np.float32)
        for inside in range(2, self.count, 2):
            table[:, inside] = FORBIDDEN
            table[inside - 1 : inside + 1, inside] = 0
        return table


def _parts(task: str, slots: Sequence[str]) -> list[list[tuple[str, ...]]]:
    parts: list[list[tuple[str, ...]]] = [[("outside",), ("outside", task)]]
    for slot in slots:
        for place in ("begin", "inside"):
            parts.append([(place,), ("slot", slot), ("slot", slot, task), (place, slot)])
    return parts


def lay_out(tasks: Mapping[str, Sequence[str]]) -> tuple[dict[str, TagSet], int]:
    """The labels of each task, and the number of columns in all."""
    numbers: dict[tuple[str, ...], int] = {}
    labels = {}
    for task, slots in tasks.items():
        parts = [[numbers.setdefault(part, len(numbers)) for part in tag] for tag in _parts(task, slots)]
        columns = np.unique(np.concatenate(parts))
        mix = np.zeros((len(columns), len(parts)), np.float32)
        for tag, own in enumerate(parts):
            mix[columns.searchsorted(own), tag] = 1
        labels[task] = TagSet(tuple(slots), columns, mix)
    return labels, len(numbers)
