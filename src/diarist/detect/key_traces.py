"""Where a key press, its echo or its reverberation may be read, however faint or masked.

`tones.find_keys` lists keys and must not invent one. This serves removal and must not miss one,
so a small network (`training/keys.py`) weighs the spectrum around each of the eight frequencies,
and what the seconds before and after hold, without ever deciding which key it was.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from diarist.audio.resample import Resampler
from diarist.core.units import Floats
from diarist.detect.tones import COLUMNS_HZ, ROWS_HZ
from diarist.features.spectrum import split_frames
from diarist.models.builtin import builtin_network

STEPS_PER_SECOND = 50
CONTEXT_SECONDS = 3
"""No step's score depends on sound further away."""

_RATE_HZ = 4000  # the highest tone is 1633 Hz
_STEP_SAMPLES = _RATE_HZ // STEPS_PER_SECOND
# Window in samples, spacing in hertz, and points on each side of a tone. The long window shows a
# faint steady line up to 2.5% off; the short one shows sharp edges, and a voice's other harmonics.
_VIEWS = ((512, 7, 6), (256, 14, 7), (128, 35, 11))
_DEPTH = 1e-6  # of a step's strongest point: what lies 60 dB down is a codec's or a window's
_LEVEL_STEPS = 51


@cache
def _basis(window_samples: int, spacing_hz: int, points: int) -> Floats:
    """[sample, (cosine or sine, tone, point)], tapered."""
    hz = np.add.outer(np.append(ROWS_HZ, COLUMNS_HZ), spacing_hz * np.arange(-points, points + 1))
    phases = np.outer(np.arange(window_samples), 2 * np.pi * hz / _RATE_HZ)
    taper = np.hanning(window_samples)[:, None] / window_samples
    return (np.hstack([np.cos(phases), np.sin(phases)]) * taper).astype(np.float32)


def tone_spectra(samples: Floats, rate_hz: int) -> Floats:
    """[step, tone, feature]: the spectrum's shape around each tone, then its level, in bels.

    Step `i` is centred `i / STEPS_PER_SECOND` seconds in. Gain changes nothing.
    """
    resampler = Resampler(_RATE_HZ)
    low = np.concatenate([*resampler.feed_array(samples[:, None], rate_hz), *resampler.flush()])
    low = low[:, 0] / max(abs(low).max(), np.float32(1e-20))
    views = []
    for view in _VIEWS:
        frames = split_frames(np.pad(low, view[0] // 2), view[0], _STEP_SAMPLES)
        parts = np.square(np.ascontiguousarray(frames) @ _basis(*view))
        views.append(np.add(*np.split(parts, 2, axis=1)).reshape(len(frames), 8, -1))
    power = np.concatenate(views, axis=2)
    peaks = power.max(axis=(1, 2)) + np.float32(1e-20)
    bels = np.log10(power + np.float32(_DEPTH) * peaks[:, None, None])
    levels = bels.mean(axis=2, keepdims=True)
    nearby = np.convolve(peaks, np.ones(_LEVEL_STEPS, np.float32))[_LEVEL_STEPS // 2 :]
    below = np.maximum(levels - np.log10(nearby[: len(peaks), None, None]), -10)
    return np.concatenate([bels - levels, below / 2 + 2], axis=2)


def key_logits(samples: Floats, rate_hz: int) -> Floats:
    """For each step, the log odds that a key can be read there."""
    return builtin_network("keys")(tone_spectra(samples, rate_hz)[None]).ravel()
