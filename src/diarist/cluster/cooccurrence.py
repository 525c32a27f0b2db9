"""What the segmentation thought of pieces of speech that it heard in one window."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from diarist.core.units import Floats, Ints


@dataclass(frozen=True)
class Cooccurrence:
    pairs: Ints
    """[(one piece, another), pair]"""
    weights: Floats
    """[(taken for one person, heard at all), pair]"""

    @classmethod
    def of_windows(cls, windows: Iterable[tuple[Ints, Floats]]) -> Cooccurrence:
        """From each window's pieces, and their shares as [piece, local speaker]."""
        pairs, weights = [np.zeros((2, 0), int)], [np.zeros((2, 0))]
        for pieces, shares in windows:
            heard = shares.sum(axis=1)
            pairs.append(np.reshape(np.meshgrid(pieces, pieces), (2, -1)))
            weights.append(np.reshape([shares @ shares.T, np.outer(heard, heard)], (2, -1)))
        return cls(np.hstack(pairs), np.hstack(weights))

    def between(self, labels: Ints) -> tuple[Floats, Floats]:
        """How often it took two groups for one person, and how often it heard both."""
        size = labels.max() + 2  # the first row and column gather the unassigned
        one, another = labels[self.pairs] + 1
        totals = [np.bincount(one * size + another, weights, size**2) for weights in self.weights]
        agreed, met = np.array(totals, float).reshape(2, size, size)[:, 1:, 1:]
        return agreed, met
