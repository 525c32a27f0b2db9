"""Join segments, nearest first, for as long as BIC says that one Gaussian will do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from diarist.change.gaussians import Gaussians, bic
from diarist.cluster.agglomerative import agglomerate
from diarist.cluster.kmeans import group_sums
from diarist.core.options import Count
from diarist.core.units import Floats, Ints

Distances = Callable[[Floats, Gaussians], Floats]
"""Between every two groups, from the sums of their vectors and from their Gaussians."""


@dataclass(frozen=True)
class BicClustering:
    distances: Distances
    sure_distance: float
    """Allowed joins nearer than this are made many at a time."""
    penalty: float
    """BIC's lambda. Rows 10 ms apart are far from independent, so it is above 1."""
    max_rows: int
    """BIC takes a group as at most this long; otherwise enough speech splits any voice."""

    def in_chunks(self, sums: Floats, vectors: Floats, chunk_segments: int, least: int = 0) -> Ints:
        """Joins only within stretches of the recording, which keeps the time linear."""
        labels = np.zeros(len(sums), int)
        for part in np.array_split(np.arange(len(sums)), -(-len(sums) // chunk_segments)):
            own = self.join(part - part[0], sums[part], vectors[part], Count(least))
            labels[part] = labels[: part[0]].max(initial=-1) + 1 + own
        return labels

    def join(self, labels: Ints, sums: Floats, vectors: Floats, count: Count) -> Ints:
        def gains(labels: Ints) -> Floats:
            totals = group_sums(sums, labels)
            totals *= np.minimum(1, self.max_rows / totals[..., :1, :1])
            groups, index = Gaussians.fitted(totals), np.arange(len(totals))
            apart = self.distances(group_sums(vectors, labels, len(totals)), groups).clip(1e-9)
            apart[index, index] = np.inf
            nearest = apart.argmin(axis=1)
            allowed = bic(groups, Gaussians.fitted(totals[nearest]), self.penalty) < 0
            found = np.full(apart.shape, -np.inf)
            found[index, nearest] = np.where(
                allowed, 1 / apart[index, nearest], -apart[index, nearest]
            )
            return found

        return agglomerate(labels, gains, count, sure_gain=1 / self.sure_distance)
