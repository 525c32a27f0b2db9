"""A voice as one histogram density for each coefficient."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from diarist.core.units import Floats, Ints

_BINS = 40


class Histograms:
    """Several voices on the same bins, which span the values of them all."""

    def __init__(self, voices: Sequence[Floats]) -> None:
        self._low, high = np.percentile(np.concatenate(voices), [0.1, 99.9], axis=0)
        self._width = (high - self._low) / _BINS + 1e-12
        self.counts: Floats = np.stack([self.count(rows) for rows in voices])
        """[voice, coefficient, bin]"""

    def _cells(self, rows: Floats) -> Ints:
        bins = ((rows - self._low) / self._width).clip(0, _BINS - 1).astype(int)
        return bins + _BINS * np.arange(rows.shape[1])

    def count(self, rows: Floats) -> Floats:
        counts = np.bincount(self._cells(rows).ravel(), minlength=rows.shape[1] * _BINS)
        return counts.reshape(-1, _BINS).astype(float)

    def log_likelihoods(self, rows: Floats, counts: Floats) -> Floats:
        """[row, voice], with the coefficients taken as independent."""
        table = np.log(densities(counts)).reshape(len(counts), -1).T.astype(np.float32)
        return np.sum([table[cells] for cells in self._cells(rows).T], axis=0)


def densities(counts: Floats) -> Floats:
    """Half a count in every bin keeps an unseen value from ruling a voice out."""
    return (counts + 0.5) / (counts + 0.5).sum(axis=-1, keepdims=True)
