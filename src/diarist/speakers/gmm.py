"""Diagonal Gaussian mixtures: training, adapting a background model, and scoring."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from diarist.core.units import Floats
from diarist.models.hub import WEIGHTS

RELEVANCE = 16
_BLOCK_ROWS = 2048
_VARIANCE_FLOOR = 0.01


@dataclass(frozen=True)
class Mixture:
    weights: Floats
    means: Floats
    """[component, dimension], like `variances`."""
    variances: Floats

    def _posteriors(self, rows: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        """For each block: its rows beside their squares, posteriors and log likelihoods."""
        precisions = 1 / self.variances
        slopes = np.hstack([self.means * precisions, -precisions / 2]).T.astype(np.float32)
        spread = np.sum(np.log(2 * np.pi * self.variances) + self.means**2 * precisions, axis=1)
        offsets = (np.log(self.weights) - spread / 2).astype(np.float32)
        for first in range(0, len(rows), _BLOCK_ROWS):
            block = rows[first : first + _BLOCK_ROWS]
            powers = np.hstack([block, np.square(block)], dtype=np.float32)
            joint = powers @ slopes + offsets
            best = joint.max(axis=1, keepdims=True)
            odds = np.exp(np.maximum(joint - best, -40))  # denormal numbers are very slow
            total = odds.sum(axis=1, keepdims=True)
            yield powers, odds / total, (best + np.log(total))[:, 0]

    def log_likelihoods(self, rows: Floats) -> Floats:
        return np.concatenate([np.zeros(0), *(found for _, _, found in self._posteriors(rows))])

    def statistics(self, rows: Floats) -> Floats:
        """Each component's share of the rows, of their sum, and of their squares, side by side."""
        sums = np.zeros((len(self.weights), 1 + 2 * rows.shape[1]))
        for powers, posteriors, _ in self._posteriors(rows):
            sums[:, 0] += posteriors.sum(axis=0)
            sums[:, 1:] += posteriors.T @ powers
        return sums

    def adapted_means(self, sums: Floats) -> Floats:
        """Maximum a posteriori: a mean moves as far as the speech that it has seen warrants."""
        counts, firsts = sums[..., :1], sums[..., 1 : 1 + self.means.shape[1]]
        return (firsts + RELEVANCE * self.means) / (counts + RELEVANCE)

    def adapted(self, sums: Floats) -> Mixture:
        return replace(self, means=self.adapted_means(sums))

    def supervectors(self, sums: Floats) -> Floats:
        """How far the adapted means moved, scaled so that distance approximates divergence."""
        moved = (self.adapted_means(sums) - self.means) * np.sqrt(
            self.weights[:, None] / self.variances
        )
        return moved.reshape(*moved.shape[:-2], -1)


def grow_mixtures(rows: Floats, components: int, passes: int = 6) -> Iterator[Mixture]:
    """Mixtures of 2, 4, 8... components, each split from the last and refined by EM."""
    rng = np.random.default_rng(0)
    floor = _VARIANCE_FLOOR * rows.var(axis=0) + 1e-9
    mixture = Mixture(np.ones(1), rows.mean(axis=0)[None], rows.var(axis=0)[None] + floor)
    while len(mixture.weights) < components:
        nudge = 0.3 * np.sqrt(mixture.variances) * rng.choice([-1, 1], mixture.means.shape)
        means = np.vstack([mixture.means + nudge, mixture.means - nudge])
        mixture = Mixture(
            np.tile(mixture.weights / 2, 2), means, np.tile(mixture.variances, (2, 1))
        )
        for _ in range(passes):
            sums = mixture.statistics(rows)
            counts = sums[:, :1] + 1e-6
            means, squares = np.hsplit(sums[:, 1:] / counts, 2)
            mixture = Mixture(
                counts[:, 0] / counts.sum(), means, np.maximum(squares - means**2, floor)
            )
        yield mixture


@cache
def background_model(band: str) -> Mixture:
    with np.load(WEIGHTS / "background.npz") as arrays:
        return Mixture(*(arrays[f"{band}/{part}"] for part in ("weights", "means", "variances")))
