"""Graph embeddings. They put facts in order and suggest entities; a link that they predict is never stated."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, read_array, write_arrays


@dataclass(frozen=True)
class Embeddings:
    """A fact is plausible when projection @ (subject - object) + translation is short."""

    entities: Floats
    translations: Floats
    # A matrix for each relation. TransE has none.
    projections: Floats

    def project(self, vectors: Floats, relation: int) -> Floats:
        return vectors @ self.projections[relation].T if len(self.projections) else vectors

    def distances(self, nodes: list[int], step: int, others: list[int]) -> Floats:
        """How far from plausible it is that the step leads from each node to the other beside it."""
        relation = step >> 1
        gaps = self.project(self.entities[nodes] - self.entities[others], relation)
        gaps += self.translations[relation] * (-1 if step & 1 else 1)
        distances: Floats = np.einsum("ij,ij->i", gaps, gaps)
        return distances

    def save(self, folder: Path) -> None:
        write_arrays(folder, entities=self.entities, translations=self.translations, projections=self.projections)

    @classmethod
    def load(cls, folder: Path) -> "Embeddings":
        return cls(*(read_array(folder, name) for name in ("entities", "translations", "projections")))
