"""Weighted k-means, for segments and for thresholds."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from diarist.core.units import Floats, Ints


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """[point, centre]"""
    distances = points @ (-2 * centres.T)
    distances += np.einsum("ij,ij->i", centres, centres)
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    return distances


def group_sums(values: Floats, groups: Ints, count: int | None = None) -> Floats:
    """The sum of the rows in each group. Rows with a negative group are left out."""
    count = groups.max() + 1 if count is None else count
    if values.ndim == 1:
        return np.bincount(groups + 1, values, count + 1)[1:].astype(np.result_type(values, "f"))
    order = np.argsort(groups, kind="stable")
    bounds = np.searchsorted(groups[order], np.arange(count + 1)).tolist()
    sums = np.zeros((count, *values.shape[1:]), np.result_type(values, np.float32))
    for group, (first, stop) in enumerate(pairwise(bounds)):
        sums[group] = values[order[first:stop]].sum(axis=0)
    return sums


def kmeans(
    points: Floats, count: int, weights: Floats | None = None, *, tries: int = 8
) -> tuple[Ints, Floats]:
    """Labels and centres: the best of several seeded k-means++ starts."""
    rng = np.random.default_rng(0)
    mass = np.ones(len(points)) if weights is None else weights.astype(float)
    results = []
    for _ in range(tries):
        centres = points[[rng.choice(len(points), p=mass / mass.sum())]].astype(float)
        while len(centres) < count:
            odds = mass * squared_distances(points, centres).min(axis=1).clip(1e-12)
            centres = np.vstack([centres, points[rng.choice(len(points), p=odds / odds.sum())]])
        labels = np.full(len(points), -1)
        for _ in range(50):
            distances = squared_distances(points, centres)
            labels, previous = distances.argmin(axis=1), labels
            if (labels == previous).all():
                break
            totals = np.bincount(labels, mass, count)
            sums = group_sums(points * mass[:, None], labels, count)
            centres[totals > 0] = sums[totals > 0] / totals[totals > 0, None]
        results.append((mass @ distances.min(axis=1), labels, centres))
    return min(results, key=lambda result: result[0])[1:]


def two_means_threshold(values: Floats) -> float:
    """Midway between the centres of a low group and a high one."""
    sample = values[:: len(values) // 20_000 + 1, None]
    return float(kmeans(sample, 2, tries=2)[1].mean())
