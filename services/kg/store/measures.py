"""The values of relations that are quantities, in order."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from botmux.language.values.quantities import Quantity
from botmux.runtime.release.files import Ints, read_array, read_json
from botmux.search.models.workers import spend

# Scanning this many rows costs as much as reading one fact from the store.
_ROWS_A_FACT = 100


@dataclass(frozen=True)
class Scale:
    """The facts of one relation in one dimension, from the least value to the greatest."""

    values: NDArray[np.float64]
    subjects: Ints
    objects: Ints

    def __getitem__(self, rows: slice | Ints | NDArray[np.bool_]) -> "Scale":
        return Scale(self.values[rows], self.subjects[rows], self.objects[rows])

    def between(self, low: float, high: float) -> "Scale":
        return self[self.values.searchsorted(low) : self.values.searchsorted(high, "right")]


class Measures:
    """Written by building.storing."""

    def __init__(self, folder: Path) -> None:
        whole = Scale(*(read_array(folder, name) for name in ("values", "subjects", "objects")))
        self._scales: dict[int, dict[str, Scale]] = {}
        for relation, dimension, start, end in read_json(folder / "scales.json"):
            self._scales.setdefault(relation, {})[dimension] = whole[start:end]

    def scales(self, relation: int) -> dict[str, Scale]:
        """By dimension. Prices in two currencies are on two scales."""
        scales = self._scales.get(relation, {})
        spend(sum(len(scale.values) for scale in scales.values()) // _ROWS_A_FACT)
        return scales

    def of(self, node: int, relation: int) -> Quantity | None:
        """None unless the node has just one quantity for the relation."""
        found = [
            Quantity(0, 0, value, dimension)
            for dimension, scale in self.scales(relation).items()
            for value in scale.values[scale.subjects == node].tolist()
        ]
        return found[0] if len(found) == 1 else None
