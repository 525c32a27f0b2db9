"""Small operations on sequences of vectors and on masks.

SciPy has some of them, but importing those parts would add a sixth to a short command.
"""

from __future__ import annotations

import numpy as np

from diarist.core.units import Floats, Ints, Mask


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def runs(mask: Mask) -> Ints:
    """The start and stop of each stretch of True, as [run, 2]."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def long_runs(mask: Mask, min_length: int) -> Mask:
    """The mask without its stretches shorter than `min_length`."""
    found = runs(mask)
    return _covered(found[found[:, 1] - found[:, 0] >= min_length], len(mask))


def runs_touching(mask: Mask, seeds: Mask) -> Mask:
    """The mask without its stretches that hold no seed."""
    found, seeds_before = runs(mask), np.append(0, np.cumsum(seeds))
    return _covered(found[seeds_before[found[:, 1]] > seeds_before[found[:, 0]]], len(mask))


def _covered(stretches: Ints, length: int) -> Mask:
    edges = np.zeros(length + 1, np.int8)
    edges[stretches] = [1, -1]
    return np.cumsum(edges[:-1], dtype=np.int8) > 0


def fill_gaps(mask: Mask, min_gap: int) -> Mask:
    """The mask with its inner gaps shorter than `min_gap` filled."""
    outside = np.ones(min_gap + 1, bool)
    return ~long_runs(np.concatenate([outside, ~mask, outside]), min_gap)[
        len(outside) : -len(outside)
    ]


def moving_mean(values: Floats, width: int) -> Floats:
    """Centred along the first axis; the edges repeat."""
    before, after = values[:1].repeat(width // 2 + 1, 0), values[-1:].repeat((width - 1) // 2, 0)
    sums = np.concatenate([before, values, after]).cumsum(axis=0, dtype=float)
    return ((sums[width:] - sums[:-width]) / width).astype(values.dtype)


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def nearest_known(values: Ints, known: Ints, length: int) -> Ints:
    """For each of `length` places, the value at the nearest of the ascending places `known`."""
    return values[np.searchsorted((known[1:] + known[:-1]) / 2, np.arange(length))]


def takeovers(labels: Ints) -> Ints:
    """The places whose label differs from the one before. Negative labels are passed over."""
    places = np.flatnonzero(labels >= 0)
    return places[1:][np.diff(labels[places]) != 0]
