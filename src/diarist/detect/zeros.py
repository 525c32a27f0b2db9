"""Dead air: zeros, or what a codec or an offset has made of them."""

from __future__ import annotations

import numpy as np

from diarist.core.units import FRAME_SAMPLES, Floats, Mask

_ROUNDING = 1e-8
_FLAT = 1.5 / 32768
_IDLE_PATTERN = 40 / 32768
_FLAT_BELOW_PEAK = 1e-3  # so that a very quiet recording is not taken for dead air


def frame_ranges(samples: Floats) -> Floats:
    """The peak-to-peak range of each frame, as [frame, 2], beside that of its change.

    The second counts only for a faint frame: GSM turns zeros into a pattern that repeats exactly
    every 20 ms.
    """
    frames = samples.reshape(-1, FRAME_SAMPLES)
    ranges = np.ptp(frames, axis=1)
    changes = ranges.copy()
    faint = np.flatnonzero(ranges[1:] < _IDLE_PATTERN) + 1
    changes[faint] = np.minimum(ranges[faint], np.ptp(frames[faint] - frames[faint - 1], axis=1))
    return np.stack([ranges, changes], axis=1)


def dead_frames(ranges: Floats) -> Mask:
    limit = np.clip(ranges[:, 0].max(initial=0) * _FLAT_BELOW_PEAK, _ROUNDING, _FLAT)
    return ranges[:, 1] <= limit
