"""Batches of Gaussians from additive statistics, and the distances between them.

A covariance is a stack of blocks: one block for a full Gaussian, and one 1x1 block a dimension
for a diagonal one. The same formulas then serve both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from diarist.core.units import Floats

_RIDGE = 1e-4  # keeps a stretch of identical rows invertible


def statistics(rows: Floats, *, diagonal: bool) -> Floats:
    """Sum rows [..., row, dimension] into [..., block, size + 1, size + 1].

    A block holds the products of (1, row) with itself: the count, sums and sums of products.
    """
    blocks = np.swapaxes(rows, -1, -2)[..., None] if diagonal else rows[..., None, :, :]
    extended = np.concatenate([np.ones((*blocks.shape[:-1], 1)), blocks], axis=-1)
    return np.swapaxes(extended, -1, -2) @ extended


def segment_statistics(rows: Floats, edges: Iterable[int], *, diagonal: bool) -> Floats:
    """The `statistics` of the rows between each edge and the next."""
    return np.stack([statistics(rows[a:b], diagonal=diagonal) for a, b in pairwise(edges)])


@dataclass(frozen=True)
class Gaussians:
    count: Floats
    mean: Floats
    """[..., block, size]"""
    covariance: Floats
    """[..., block, size, size]"""

    @classmethod
    def fitted(cls, sums: Floats) -> Gaussians:
        moments = sums / np.maximum(sums[..., :1, :1], 1)
        mean = moments[..., 0, 1:]
        covariance = moments[..., 1:, 1:] - mean[..., :, None] * mean[..., None, :]
        return cls(sums[..., 0, 0, 0], mean, covariance + _RIDGE * np.eye(mean.shape[-1]))

    def __getitem__(self, index: slice | tuple[slice, None] | None) -> Gaussians:
        return Gaussians(self.count[index], self.mean[index], self.covariance[index])

    @cached_property
    def precision(self) -> Floats:
        return 1 / self.covariance if self.mean.shape[-1] == 1 else np.linalg.inv(self.covariance)

    @cached_property
    def log_determinant(self) -> Floats:
        single = self.mean.shape[-1] == 1
        logs = (
            np.log(self.covariance[..., 0, 0]) if single else np.linalg.slogdet(self.covariance)[1]
        )
        return logs.sum(axis=-1)

    @property
    def dimensions(self) -> int:
        return int(self.mean.shape[-2] * self.mean.shape[-1])

    def squared_distance(self, offset: Floats) -> Floats:
        return np.einsum("...bi,...bij,...bj->...", offset, self.precision, offset)

    def pooled_with(self, other: Gaussians) -> Gaussians:
        count = self.count + other.count
        share = np.asarray(self.count / count)[..., None, None, None]
        offset = self.mean - other.mean
        between = offset[..., :, None] * offset[..., None, :] * share * (1 - share)
        covariance = share * self.covariance + (1 - share) * other.covariance + between
        return Gaussians(count, other.mean + share[..., 0] * offset, covariance)

    def halfway_to(self, other: Gaussians) -> Gaussians:
        return Gaussians(self.count, self.mean, (self.covariance + other.covariance) / 2)

    def principal_axes(self, components: int) -> Floats:
        """[..., block, size, component], each with its largest entry positive.

        An eigenvector's sign is arbitrary; unfixed, it would pass for a change between windows.
        """
        axes = np.linalg.eigh(self.covariance)[1][..., ::-1][..., :components]
        largest = np.take_along_axis(axes, abs(axes).argmax(axis=-2, keepdims=True), axis=-2)
        return axes * np.sign(largest)

    def projected(self, axes: Floats) -> Gaussians:
        mean = (self.mean[..., None, :] @ axes)[..., 0, :]
        return Gaussians(self.count, mean, np.swapaxes(axes, -1, -2) @ self.covariance @ axes)


def kl(a: Gaussians, b: Gaussians) -> Floats:
    """Also how much worse, on average, b explains one of a's own rows than a does."""
    trace = np.einsum("...bij,...bij->...", b.precision, a.covariance)
    spread = trace - a.dimensions + b.log_determinant - a.log_determinant
    return (spread + b.squared_distance(a.mean - b.mean)) / 2


def kl2(a: Gaussians, b: Gaussians) -> Floats:
    return kl(a, b) + kl(b, a)


def mahalanobis(a: Gaussians, b: Gaussians) -> Floats:
    return a.halfway_to(b).squared_distance(a.mean - b.mean)


def bhattacharyya(a: Gaussians, b: Gaussians) -> Floats:
    middle = a.halfway_to(b)
    shape = middle.log_determinant - (a.log_determinant + b.log_determinant) / 2
    return middle.squared_distance(a.mean - b.mean) / 8 + shape / 2


def glr(a: Gaussians, b: Gaussians) -> Floats:
    """The log of the likelihood ratio of two Gaussians to one."""
    both = a.pooled_with(b)
    return (
        both.count * both.log_determinant
        - a.count * a.log_determinant
        - b.count * b.log_determinant
    ) / 2


def bic(a: Gaussians, b: Gaussians, penalty: float = 1) -> Floats:
    """Positive where two Gaussians are worth their parameters; `penalty` is the usual lambda."""
    parameters = a.dimensions * (a.mean.shape[-1] + 3) / 2
    return glr(a, b) - penalty * parameters / 2 * np.log(a.count + b.count)


def xbic(a: Gaussians, b: Gaussians) -> Floats:
    """The tracking paper's normalised cross-likelihood: each side scored by the other's model."""
    return a.count * kl(a, b) + b.count * kl(b, a)


Distance = Callable[[Gaussians, Gaussians], Floats]
DISTANCES: dict[str, Distance] = {
    distance.__name__: distance
    for distance in (kl, kl2, mahalanobis, bhattacharyya, glr, bic, xbic)
}
