"""A self-organising map as a model of one voice: a code book whose neighbours are alike."""

from __future__ import annotations

import numpy as np

from diarist.cluster.kmeans import group_sums, squared_distances
from diarist.core.units import Floats

_MAX_TRAINING_ROWS = 6000
_RADII = (2.5, 1.5, 1.0, 0.7, 0.5)
_BLOCK_ROWS = 4096


class SelfOrganisingMap:
    """Trained in batch mode, from a sheet along the data's first two principal axes."""

    def __init__(self, rows: Floats, shape: tuple[int, int] = (6, 10)) -> None:
        rows = rows[:: len(rows) // _MAX_TRAINING_ROWS + 1]
        grid = np.indices(shape).reshape(2, -1).T
        variances, axes = np.linalg.eigh(np.cov(rows.T, bias=True))
        sheet = (grid / (np.array(shape) - 1) * 2 - 1) * np.sqrt(variances[-2:].clip(0))
        self.codes: Floats = (rows.mean(axis=0) + sheet @ axes[:, -2:].T).astype(np.float32)
        apart = squared_distances(grid.astype(float), grid.astype(float))
        for radius in _RADII:
            nearest = squared_distances(rows, self.codes).argmin(axis=1)
            pull = np.exp(-apart / (2 * radius**2)) + 1e-12
            counts = pull @ np.bincount(nearest, minlength=len(grid))
            self.codes = (pull @ group_sums(rows, nearest, len(grid)) / counts[:, None]).astype(
                np.float32
            )

    def distortions(self, rows: Floats) -> Floats:
        """Each row's squared distance to its nearest code word."""
        blocks = (rows[i : i + _BLOCK_ROWS] for i in range(0, len(rows), _BLOCK_ROWS))
        return np.concatenate(
            [squared_distances(self.codes, block).min(axis=0) for block in blocks]
        )
