"""Music under speech. A voice's harmonics glide, while a note holds its pitch."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from diarist.audio.track import Track
from diarist.core.arrays import moving_mean
from diarist.core.spans import Span, join_spans
from diarist.core.units import SAMPLE_RATE_HZ, Floats
from diarist.features.spectrum import power_spectrum, split_frames
from diarist.runtime.workers import parallel_map

WINDOW_SAMPLES = 4 * SAMPLE_RATE_HZ
_FRAME_SAMPLES, _HOP_SAMPLES = 2048, 512  # fine enough to part two notes of a bass line
_BAND_EDGES = [round(hz * _FRAME_SAMPLES / SAMPLE_RATE_HZ) for hz in (40, 150, 500, 1500, 3500)]
_LAG_FRAMES = (4, 8, 16, 48)
_STEP_SAMPLES = WINDOW_SAMPLES // 2
# From `python -m training.music_beds`: two lines a band.
_WEIGHTS = np.array([
    0.44, -0.067, -0.238, -0.287, 0.332, -0.215, 0.423,
    -0.105, -0.149, -0.063, -0.551, -0.152, 1.375,
    0.617, -0.269, -0.025, -0.957, 0.599, 0.089, 0.178,
    0.175, -0.358, 0.325, -0.555, -0.435, 0.62,
    0.209, -0.213, 0.099, -2.707, 3.762, -3.055, 2.401,
    -1.309, 2.28, -0.808, 0.723, 1.223, 0.857,
    0.17, -0.048, -0.02, -3.631, 1.612, 1.693, 0.857,
    -1.067, 2.196, -3.935, 0.462, 1.644, -1.21,
])  # fmt: skip
_BIAS = 22.608


def bed_features(samples: Floats) -> Floats:
    """For each band of one window: how loud its pauses are, and how long its peaks last."""
    frames = split_frames(samples, _FRAME_SAMPLES, _HOP_SAMPLES)
    taper = np.hanning(_FRAME_SAMPLES).astype(np.float32)
    power = power_spectrum(frames, taper, _FRAME_SAMPLES)[:, : _BAND_EDGES[-1]]
    power = power / (np.percentile(power.sum(axis=1), 90) + 1e-20) + 1e-9
    levels = np.log(power)
    peaks = levels - uniform_filter1d(levels, 13, axis=1)
    features = []
    for low, high in pairwise(_BAND_EDGES):
        band, loudness = peaks[:, low:high], np.log(power[:, low:high].sum(axis=1))
        features += list(np.percentile(loudness, [5, 30, 90]))
        for lag in _LAG_FRAMES:
            alike = (band[lag:] * band[:-lag]).mean(axis=1)
            quiet = np.argsort(np.maximum(loudness[lag:], loudness[:-lag]))[: len(alike) // 3]
            features += [np.arcsinh(3 * alike.mean()), np.arcsinh(3 * alike[quiet].mean())]
        held = minimum_filter1d(band, 10, axis=0).clip(0)
        features += [np.log(1e-3 + held.mean()), np.log(1e-3 + held.std(axis=0).mean())]
    return np.array(features, np.float32)


def find_music_beds(track: Track, speech: Iterable[Span]) -> list[Span]:
    """Where music plays under some speech, in the file's time. The edges err on the wide side."""
    recording = track.recording
    last = max(0, recording.sample_count - WINDOW_SAMPLES)

    def beds_in(stretch: Span) -> list[Span]:
        first, stop = (round((time - recording.start) * SAMPLE_RATE_HZ) for time in stretch)
        spare = stop - first - WINDOW_SAMPLES
        edges = (first, first + spare) if spare > 0 else (first + spare // 2,) * 2
        starts = np.linspace(*edges, 1 + max(0, -(-spare // _STEP_SAMPLES))).clip(0, last)
        windows = (track.read(int(start), int(start) + WINDOW_SAMPLES) for start in starts)
        logits = np.array([bed_features(window) @ _WEIGHTS + _BIAS for window in windows])
        # Music lasts, and a held vowel does not. No one window outvotes both its neighbours.
        found = starts[moving_mean(logits.clip(-3, 3), 3) > 0] / SAMPLE_RATE_HZ + recording.start
        return [(start, start + WINDOW_SAMPLES / SAMPLE_RATE_HZ) for start in found.tolist()]

    stretches = join_spans(speech, gap=2)
    return join_spans(span for own in parallel_map(beds_in, stretches) for span in own)
