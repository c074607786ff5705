"""Agglomerative clustering with average linkage, by the nearest-neighbour chain."""

import numpy as np

from botmux.runtime.release.files import Floats, Ints


def average_linkage(vectors: Floats, least: float) -> Ints:
    """A label for each vector. Groups join while their mean cosine is above `least`. Time and memory are quadratic."""
    alike = vectors @ vectors.T
    np.fill_diagonal(alike, -np.inf)
    labels, sizes = np.arange(len(vectors)), np.ones(len(vectors), np.float32)
    # A mask: minus infinity for a cluster that was merged into another, or has no neighbour left.
    closed = np.zeros(len(vectors), np.float32)
    chain: list[int] = []
    while chain or not closed.all():
        chain = chain or [int(closed.argmax())]
        last = chain[-1]
        row = alike[last] + closed
        nearest = int(row.argmax())
        if row[nearest] <= least:
            closed[chain.pop()] = -np.inf
        elif len(chain) > 1 and (row[chain[-2]] >= row[nearest] or nearest in chain):
            gone, kept = chain.pop(), chain.pop()
            share = sizes[gone] / (sizes[gone] + sizes[kept])
            alike[kept] = alike[:, kept] = share * alike[gone] + (1 - share) * alike[kept]
            sizes[kept] += sizes[gone]
            closed[gone], labels[labels == gone] = -np.inf, kept
        else:
            chain.append(nearest)
    return labels
