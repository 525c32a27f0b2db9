"""Whether the segmentation gave one local speaker to segments that share a window."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from diarist.core.units import Floats, Ints


@dataclass(frozen=True)
class Cooccurrence:
    pairs: Ints
    """[(one segment, another), pair]"""
    weights: Floats
    """[(same local speaker, same window), pair]"""

    @classmethod
    def of_windows(cls, windows: Iterable[tuple[Ints, Floats]]) -> Cooccurrence:
        """From each window's segments, and their shares as [segment, local speaker]."""
        pairs, weights = [np.zeros((2, 0), int)], [np.zeros((2, 0))]
        for segments, shares in windows:
            present = shares.sum(axis=1)
            pairs.append(np.reshape(np.meshgrid(segments, segments), (2, -1)))
            weights.append(np.reshape([shares @ shares.T, np.outer(present, present)], (2, -1)))
        return cls(np.hstack(pairs), np.hstack(weights))

    def between(self, labels: Ints) -> tuple[Floats, Floats]:
        """For each two clusters, how often they share a local speaker, and a window."""
        size = labels.max() + 2  # the first row and column gather the unassigned
        one, another = labels[self.pairs] + 1
        totals = [np.bincount(one * size + another, weights, size**2) for weights in self.weights]
        same_speaker, same_window = np.array(totals, float).reshape(2, size, size)[:, 1:, 1:]
        return same_speaker, same_window
