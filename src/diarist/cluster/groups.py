"""The same-speaker score: the cosine between two groups of embeddings over that within them.

A short or noisy segment is less like everything, its own speaker included. Dividing the mean
cosine between two groups by the mean cosines within them takes that out: one voice then gives
nearly 1 in any recording.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diarist.cluster.kmeans import group_sums
from diarist.core.units import Floats, Ints

_USUAL_COHERENCE = 0.6
_PRIOR_PAIRS = 4
_MAX_COHERENCE = 0.72  # only a repeated recording, such as an announcement, is more alike


def reliability(seconds: Floats) -> Floats:
    """How much of a segment's embedding is the voice; 1 for a segment of 1.5 s."""
    return seconds / (seconds + 0.8) * (2.3 / 1.5)


@dataclass(frozen=True)
class Groups:
    """Additive statistics, one row a group."""

    rows: Floats
    """The total weight, the total of squared weights, then the weighted sum of embeddings."""

    @classmethod
    def of_each(cls, embeddings: Floats, weights: Floats) -> Groups:
        return cls(
            np.column_stack([weights, weights**2, embeddings * np.sqrt(weights)[:, None]]).astype(
                np.float32
            )
        )

    def merged(self, labels: Ints, count: int | None = None) -> Groups:
        """Rows with a negative label are left out."""
        return Groups(group_sums(self.rows, labels, count))

    @property
    def weights(self) -> Floats:
        return self.rows[:, 0]

    @property
    def sums(self) -> Floats:
        return self.rows[:, 2:]

    @cached_property
    def coherence(self) -> Floats:
        """The mean cosine within each group; a small group borrows that of the others."""
        agreement = np.einsum("ij,ij->i", self.sums, self.sums) - self.weights
        pairs = self.weights**2 - self.rows[:, 1]
        trust = min(pairs.sum(), 20)
        usual = (agreement.sum() / max(pairs.sum(), 1e-3) * trust + 5 * _USUAL_COHERENCE) / (
            trust + 5
        )
        return np.clip(
            (agreement + _PRIOR_PAIRS * usual) / (pairs + _PRIOR_PAIRS), 0.1, _MAX_COHERENCE
        )

    @cached_property
    def centres(self) -> Floats:
        """Their products are the similarities."""
        lengths = np.maximum(self.weights, 1e-6) * np.sqrt(self.coherence)
        return self.sums / lengths[:, None]

    def similarity(self, other: Groups) -> Floats:
        return self.centres @ other.centres.T

    def fit_of(self, segments: Groups, labels: Ints) -> Floats:
        """[segment, group]: how well each segment fits each group, without counting itself."""
        fit = segments.sums @ self.centres.T
        members = np.flatnonzero(labels >= 0)
        own, weights = labels[members], segments.weights[members]
        whole = fit[members, own] * self.weights[own] - weights / np.sqrt(self.coherence[own])
        fit[members, own] = whole / np.maximum(self.weights[own] - weights, 1e-3)
        return fit
