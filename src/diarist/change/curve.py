"""The distance between two windows that slide along side by side, and its peaks."""

from __future__ import annotations

from typing import Literal

import numpy as np
from scipy.ndimage import convolve1d, maximum_filter1d

from diarist.change.gaussians import Distance, Gaussians, statistics
from diarist.core.units import Floats, Ints
from diarist.runtime.workers import parallel_map

Pca = Literal["none", "separate", "common"]

_POINTS_PER_TASK = 1000


def distance_curve(
    rows: Floats,
    distance: Distance,
    *,
    step_rows: int,
    window_steps: int,
    diagonal: bool = False,
    pca: Pca = "none",
    components: int = 1,
) -> Floats:
    """Point i compares the windows on either side of row `(i + window_steps) * step_rows`."""
    steps = rows[: len(rows) // step_rows * step_rows].reshape(-1, step_rows, rows.shape[1])
    centre = rows.mean(axis=0) if len(rows) else 0

    def points_from(first: int) -> Floats:
        part = steps[first : first + _POINTS_PER_TASK + 2 * window_steps - 1] - centre
        sums = statistics(part, diagonal=diagonal)
        running = np.cumsum(np.concatenate([np.zeros_like(sums[:1]), sums]), axis=0)
        windows = Gaussians.fitted(running[window_steps:] - running[:-window_steps])
        if pca == "separate":
            windows = windows.projected(windows.principal_axes(components))
        left, right = windows[:-window_steps], windows[window_steps:]
        if pca == "common":
            axes = left.pooled_with(right).principal_axes(components)
            left, right = left.projected(axes), right.projected(axes)
        return distance(left, right)

    firsts = range(0, len(steps) - 2 * window_steps + 1, _POINTS_PER_TASK)
    return np.concatenate([np.zeros(0), *parallel_map(points_from, firsts, share=1)])


def low_pass(curve: Floats, width: int) -> Floats:
    """A Hann window about `width` points wide."""
    taper = np.hanning(width // 2 * 2 + 3)[1:-1]
    return convolve1d(curve, taper / taper.sum(), mode="nearest")


def pick_peaks(curve: Floats, threshold: float, reach: int) -> Ints:
    """The points above `threshold` with nothing higher within `reach` points on either side."""
    highest = curve == maximum_filter1d(curve, 2 * reach + 1, mode="nearest")
    rising = np.diff(curve, prepend=np.inf) > 0  # a level stretch counts once, and an edge never
    return np.flatnonzero(highest & rising & (curve > threshold))
