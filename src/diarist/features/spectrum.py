"""One short-time spectrum and one mel filter bank, with Kaldi's conventions."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from diarist.core.units import SAMPLE_RATE_HZ, Floats

FBANK_BANDS = 80
FBANK_WINDOW_SAMPLES = 400
FBANK_HOP_SAMPLES = 160
PRE_EMPHASIS = 0.97
KALDI_FLOOR = float(np.finfo(np.float32).eps)
_FRAMES_PER_PASS = 256  # small enough to stay in the CPU's cache


def split_frames(samples: Floats, window_samples: int, hop_samples: int) -> Floats:
    """A view of every whole frame, as [frame, sample]."""
    if len(samples) < window_samples:
        return np.empty((0, window_samples), np.float32)
    return sliding_window_view(samples, window_samples)[::hop_samples]


def power_spectrum(frames: Floats, taper: Floats, fft_size: int) -> Floats:
    padded = np.zeros((len(frames), fft_size), np.float32)
    np.multiply(frames, fft_size * taper, out=padded[:, : len(taper)])
    spectrum = np.fft.rfft(padded, norm="forward")  # unscaled, it would work in double precision
    return np.square(spectrum.real) + np.square(spectrum.imag)


@cache
def mel_filters(bands: int, fft_size: int, low_hz: float, high_hz: float) -> Floats:
    """Triangles that are evenly spaced and straight on the mel scale, as [bin, band]."""
    low, high = np.log1p(np.array([low_hz, high_hz]) / 700)
    edges, spacing = np.linspace(low, high, bands + 2, retstep=True)
    bins = np.log1p(np.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE_HZ) / 700)
    weights = np.maximum(0, 1 - abs(bins[:, None] - edges[1:-1]) / spacing)
    return weights.astype(np.float32)


def mel_energies(
    samples: Floats,
    *,
    bands: int = FBANK_BANDS,
    window_samples: int = FBANK_WINDOW_SAMPLES,
    hop_samples: int = FBANK_HOP_SAMPLES,
    low_hz: float = 20,
    high_hz: float = SAMPLE_RATE_HZ / 2,
) -> Floats:
    """Power in each mel band of each frame, as [frame, band]."""
    fft_size = 1 << (window_samples - 1).bit_length()
    filters = mel_filters(bands, fft_size, low_hz, high_hz)
    # This taper is zero at a frame's first sample, so emphasis can be applied before framing.
    taper = (np.hanning(window_samples) ** 0.85).astype(np.float32)
    emphasised = samples.astype(np.float32)
    emphasised[1:] -= np.float32(PRE_EMPHASIS) * samples[:-1]
    plain = split_frames(samples, window_samples, hop_samples)
    frames = split_frames(emphasised, window_samples, hop_samples)
    energies = np.empty((len(frames), bands), np.float32)
    for first in range(0, len(frames), _FRAMES_PER_PASS):
        part = slice(first, first + _FRAMES_PER_PASS)
        offset = np.float32(1 - PRE_EMPHASIS) * plain[part].mean(axis=1, keepdims=True)
        energies[part] = power_spectrum(frames[part] - offset, taper, fft_size) @ filters
    return energies


def fbank(samples: Floats, *, floor: float = KALDI_FLOOR) -> Floats:
    """Kaldi's 80 log mel energies on 25 ms frames every 10 ms, without dither."""
    return np.log(np.maximum(mel_energies(samples), np.float32(floor)))


@cache
def band_centres_hz() -> Floats:
    filters = mel_filters(FBANK_BANDS, 512, 20, SAMPLE_RATE_HZ / 2)
    centres = np.fft.rfftfreq(512, 1 / SAMPLE_RATE_HZ) @ filters / filters.sum(axis=0)
    return centres.astype(np.float32)


def emphasis_gains(cycles_per_sample: Floats) -> Floats:
    """What pre-emphasis multiplies the power at each frequency by."""
    gains = abs(1 - PRE_EMPHASIS * np.exp(2j * np.pi * cycles_per_sample)) ** 2
    return gains.astype(np.float32)


def undo_emphasis(log_mel: Floats) -> Floats:
    """The power that the sound itself has in each band of `fbank`."""
    return np.exp(log_mel) / emphasis_gains(band_centres_hz() / SAMPLE_RATE_HZ)
