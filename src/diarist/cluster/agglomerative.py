"""Agglomerative clustering: merge the best pair first, for as long as some pair gains by it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from diarist.core.options import Count
from diarist.core.units import Floats, Ints

UNASSIGNED = -1
_CHUNK_ITEMS = 1200


def compact(labels: Ints) -> Ints:
    """Renumber from 0 without gaps."""
    return np.where(labels < 0, UNASSIGNED, np.searchsorted(np.unique(labels[labels >= 0]), labels))


def relabelled(labels: Ints, new_labels: Ints) -> Ints:
    """Each item gets its group's entry in `new_labels`; the unassigned stay so."""
    return np.where(labels < 0, UNASSIGNED, new_labels[labels])


def average_linkage(vectors: Floats, threshold: float) -> Ints:
    """Groups whose mean product is above `threshold`, found within chunks to stay linear.

    The mean product of two groups is the product of their means, and any two that are each
    other's nearest can be joined at once.
    """
    labels: list[Ints] = []
    offset = 0
    for chunk in np.array_split(vectors, -(-len(vectors) // _CHUNK_ITEMS)):
        owner: Ints = np.arange(len(chunk))
        sizes = np.ones(len(chunk), np.float32)
        products = chunk @ chunk.T
        while True:
            np.fill_diagonal(products, -np.inf)
            nearest, index = products.argmax(axis=1), np.arange(len(products))
            mutual = (
                (nearest[nearest] == index)
                & (index < nearest)
                & (products[index, nearest] > threshold)
            )
            if not mutual.any():
                break
            kept, gone = index[mutual], nearest[mutual]
            share = (sizes[kept] / (sizes[kept] + sizes[gone]))[:, None]
            for side in (products, products.T):
                side[kept] = share * side[kept] + (1 - share) * side[gone]
            sizes[kept] += sizes[gone]
            index[gone] = kept
            left = np.unique(index)
            owner, sizes, products = compact(index)[owner], sizes[left], products[left][:, left]
        labels.append(owner + offset)
        offset += len(sizes)
    return np.concatenate(labels)


def agglomerate(
    labels: Ints,
    gains: Callable[[Ints], Floats],
    count: Count,
    *,
    sure_gain: float = np.inf,
    refine: Callable[[Ints], Ints] | None = None,
) -> Ints:
    """`gains` gives the worth of joining each pair of groups; below 0 they should stay apart.

    Joins above `sure_gain` are made many at a time. Before each of the others, `refine` may
    move items between groups.
    """

    def best_partners() -> tuple[Ints, Floats]:
        matrix = gains(labels)
        np.fill_diagonal(matrix, -np.inf)
        return matrix.argmax(axis=1), matrix.max(axis=1)

    refined = False
    while (groups := labels.max() + 1) > 1:
        partner, gain = best_partners()
        index, sizes = np.arange(groups), np.bincount(labels[labels >= 0])
        joining = (gain > sure_gain) & (sizes + index / groups < (sizes + index / groups)[partner])
        joining &= ~joining[partner]
        joining &= groups - joining.sum() > 1  # that there is only one is never taken as sure
        if refine and not joining.any() and not refined:
            moved, refined = refine(labels), True
            if moved.max() + 1 >= min(groups, count.least):
                labels = moved
            continue
        if groups <= count.least or (gain.max() < 0 and groups <= count.most):
            break
        if not joining.any() or groups - joining.sum() < count.least:
            joining = index == gain.argmax()
        labels = compact(relabelled(labels, np.where(joining, partner, index)))
        refined = False
    return labels
