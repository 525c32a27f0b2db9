"""What two channels share, stretch by stretch: the generalised cross-correlation (GCC-PHAT)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from diarist.core.arrays import unit
from diarist.core.units import FRAME_RATE_HZ, FRAME_SAMPLES, Floats, Ints, Mask
from diarist.runtime.spool import Spool
from diarist.runtime.workers import parallel_map

STRETCH_FRAMES = FRAME_RATE_HZ

# At half the analysis rate, which holds the telephone band.
_FRAME = FRAME_SAMPLES // 2
_STRETCH = STRETCH_FRAMES * _FRAME
_FFT_SIZE = 3 << 13
_MAX_LAG = (_FFT_SIZE - _STRETCH) // 2  # just over a second: a late channel, and an echo on it
_BAND = slice(_FFT_SIZE * 200 // 8000, _FFT_SIZE * 3400 // 8000)
_BLOCK_STRETCHES = 30
_PLAINLY_SHARED = 0.9  # a correlation that needs no search for a better lag
_MIN_PEAK_DEVIATIONS = 8  # chance reaches 4 or 5 among so many lags, and like voices a little more


@dataclass(frozen=True)
class Coherence:
    """Arrays have one value a stretch."""

    shared: Mask
    """Whether one sound is in both channels."""
    lag_frames: Ints
    """How much later it is in the second."""
    at_lag: Floats
    """The magnitude of the correlation at that lag, from 0 to 1."""
    at_once: Floats
    """The correlation without a lag, from -1 to 1."""

    def swapped(self) -> Coherence:
        return Coherence(self.shared, -self.lag_frames, self.at_lag, self.at_once)


def coherence(first: Spool, second: Spool, frame_count: int) -> Coherence:
    stretches = range(math.ceil(frame_count / STRETCH_FRAMES))
    blocks = [stretches[i:][:_BLOCK_STRETCHES] for i in stretches[::_BLOCK_STRETCHES]]
    measured = parallel_map(partial(_measure, first, second), blocks)
    return Coherence(*map(np.concatenate, zip(*measured, strict=True)))


def _measure(first: Spool, second: Spool, block: range) -> tuple[Mask, Ints, Floats, Floats]:
    start, stop = block.start * _STRETCH, block.stop * _STRETCH
    ours = unit(_emphasised(first, start, stop).reshape(-1, _STRETCH))
    around = _emphasised(second, start - _MAX_LAG, stop + _MAX_LAG)
    theirs = sliding_window_view(around, _STRETCH)

    def correlation(lags: Ints) -> Floats:
        return np.vecdot(ours, unit(theirs[np.arange(len(ours)) * _STRETCH + lags]))

    lags = np.full(len(ours), _MAX_LAG)
    at_once = correlation(lags)
    shared = abs(at_once) > _PLAINLY_SHARED
    if shared.all():
        return shared, lags - _MAX_LAG, abs(at_once), at_once

    to_search = ~shared
    windows = sliding_window_view(around, _FFT_SIZE)[::_STRETCH][to_search]
    tapered = ours[to_search] * np.hanning(_STRETCH).astype(np.float32) ** 0.25
    cross = np.fft.rfft(unit(windows)) * np.fft.rfft(tapered, _FFT_SIZE).conj()
    phases = np.zeros_like(cross)
    phases[:, _BAND] = cross[:, _BAND] / (abs(cross[:, _BAND]) + 1e-12)
    peaks = abs(np.fft.irfft(phases)[:, : 2 * _MAX_LAG + 1])
    lags[to_search] = peaks.argmax(axis=1)
    # The spread is measured beside the peak, as it grows where both channels are loud at once.
    near = np.clip(lags[to_search, None] + np.arange(-2 * _FRAME, 2 * _FRAME), 0, 2 * _MAX_LAG)
    deviation = np.median(np.take_along_axis(peaks, near, axis=1), axis=1) / 0.6745
    shared[to_search] = peaks.max(axis=1) > _MIN_PEAK_DEVIATIONS * deviation
    return shared, np.rint((lags - _MAX_LAG) / _FRAME).astype(int), abs(correlation(lags)), at_once


def _emphasised(channel: Spool, start: int, stop: int) -> Floats:
    """Samples at half the rate, without the offset, hum and rumble that would outweigh speech."""
    samples = channel.read(2 * start - 2, 2 * stop)
    return np.diff(samples[::2] + samples[1::2])
