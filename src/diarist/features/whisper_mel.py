"""The log mel spectrogram that Whisper was trained on."""

from __future__ import annotations

from functools import cache

import numpy as np

from diarist.core.units import SAMPLE_RATE_HZ, Floats
from diarist.features.spectrum import power_spectrum, split_frames

HOP_SAMPLES = 160
_WINDOW_SAMPLES = 400
_RANGE_DECADES = 8
# Slaney's mel scale is straight up to 1 kHz, which is 15 mel, and logarithmic from there.
_KNEE_HZ, _KNEE_MEL, _MELS_PER_NEPER = 1000, 15, 27 / np.log(6.4)


@cache
def _filters(bands: int) -> Floats:
    """Triangles of equal area, as [bin, band]."""
    top_mel = _KNEE_MEL + _MELS_PER_NEPER * np.log(SAMPLE_RATE_HZ / 2 / _KNEE_HZ)
    mels = np.linspace(0, top_mel, bands + 2)
    above = np.exp((mels - _KNEE_MEL) / _MELS_PER_NEPER)
    edges_hz = _KNEE_HZ * np.where(mels < _KNEE_MEL, mels / _KNEE_MEL, above)
    bins_hz = np.fft.rfftfreq(_WINDOW_SAMPLES, 1 / SAMPLE_RATE_HZ)
    corners = (edges_hz[band : band + 3] for band in range(bands))
    triangles = [np.interp(bins_hz, hz, [0, 2 / (hz[2] - hz[0]), 0]) for hz in corners]
    return np.stack(triangles, axis=1).astype(np.float32)


def whisper_mel(samples: Floats, bands: int) -> Floats:
    """[band, frame], with one frame for each whole hop."""
    padded = np.pad(samples, _WINDOW_SAMPLES // 2, mode="reflect")
    frames = split_frames(padded, _WINDOW_SAMPLES, HOP_SAMPLES)[:-1]
    taper = np.hanning(_WINDOW_SAMPLES + 1)[:-1].astype(np.float32)
    energies = power_spectrum(frames, taper, _WINDOW_SAMPLES) @ _filters(bands)
    decades = np.log10(np.maximum(energies, 1e-10))
    return np.ascontiguousarray(np.maximum(decades, decades.max() - _RANGE_DECADES).T / 4 + 1)
