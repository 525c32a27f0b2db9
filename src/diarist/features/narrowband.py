"""The fusion paper's three kinds of cepstra, from one spectrum of 8 kHz samples."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

from diarist.core.units import Floats
from diarist.features.cepstra import dct_basis, log_cepstra
from diarist.features.spectrum import emphasis_gains, mel_filters, power_spectrum, split_frames

RATE_HZ = 8_000
WINDOW_SAMPLES = 256
HOP_SAMPLES = 86
COEFFICIENTS = 13

_BINS_HZ = np.fft.rfftfreq(WINDOW_SAMPLES, 1 / RATE_HZ)
_EMPHASIS = emphasis_gains(_BINS_HZ / RATE_HZ)
_TINY = 1e-20


def spectrum(samples: Floats) -> Floats:
    frames = split_frames(samples, WINDOW_SAMPLES, HOP_SAMPLES)
    return power_spectrum(frames, np.hamming(WINDOW_SAMPLES), WINDOW_SAMPLES)


def mfcc(power: Floats) -> Floats:
    """Like the other two, this leaves out the zeroth coefficient, which is only the level."""
    # Twice the transform at twice the rate has the same bins.
    filters = mel_filters(24, 2 * WINDOW_SAMPLES, 0, RATE_HZ / 2)[: len(_BINS_HZ)]
    return log_cepstra(power * _EMPHASIS @ filters, COEFFICIENTS)


@cache
def critical_bands(count: int = 17) -> tuple[Floats, Floats]:
    """Hermansky's masking curves [bin, band], evenly spaced in Bark, and their centres in hertz."""
    barks = 6 * np.arcsinh(_BINS_HZ / 600)
    centres = np.linspace(0, barks[-1], count)
    offset = barks[:, None] - centres
    weights = 10 ** np.minimum(0, np.minimum(offset + 0.5, -2.5 * (offset - 0.5)))
    return weights.astype(np.float32), 600 * np.sinh(centres / 6)


def rasta(log_bands: Floats) -> Floats:
    """Band-pass each band along time, which removes whatever is constant or very fast."""
    return lfilter([0.2, 0.1, 0, -0.1, -0.2], [1, -0.94], log_bands - log_bands[:1], axis=0)


def all_pole_cepstra(autocorrelation: Floats) -> Floats:
    """Levinson's recursion for every row at once, then the cepstrum of the predictor."""
    order = autocorrelation.shape[1] - 1
    predictor, error = np.zeros((len(autocorrelation), order)), autocorrelation[:, 0] + _TINY
    for n in range(order):
        known = predictor[:, :n]
        reflection = (
            autocorrelation[:, n + 1] - np.sum(known * autocorrelation[:, n:0:-1], axis=1)
        ) / error
        known -= reflection[:, None] * known[:, ::-1]
        predictor[:, n] = reflection
        error = error * (1 - reflection**2) + _TINY
    cepstra = predictor.copy()
    for n in range(1, order):
        cepstra[:, n] += cepstra[:, :n] * predictor[:, n - 1 :: -1] @ np.arange(1, n + 1) / (n + 1)
    return cepstra


def rasta_plp(power: Floats) -> Floats:
    weights, centres_hz = critical_bands()
    energies = power @ weights
    bands = np.exp(rasta(np.log(energies + 1e-6 * energies.mean() + _TINY)))
    squared = centres_hz**2
    equal_loudness = (squared / (squared + 1.6e5)) ** 2 * (squared + 1.44e6) / (squared + 9.61e6)
    loudness = np.cbrt(bands * equal_loudness)
    loudness[:, 0], loudness[:, -1] = loudness[:, 1], loudness[:, -2]  # the edge bands are cut off
    return all_pole_cepstra(np.fft.irfft(loudness)[:, : COEFFICIENTS + 1])


@cache
def gammatone_filters(count: int = 40, low_hz: float = 200) -> Floats:
    """Power responses [bin, band] of fourth-order filters, evenly spaced in ERB."""
    corner_hz = 1000 / 4.37
    centres_hz = (
        np.geomspace(low_hz + corner_hz, RATE_HZ / 2 + corner_hz, count + 1)[:-1] - corner_hz
    )
    widths_hz = 1.019 * 24.7 * (centres_hz / corner_hz + 1)
    response = (1 + ((_BINS_HZ[:, None] - centres_hz) / widths_hz) ** 2) ** -4
    return response / response.sum(axis=0)


def pncc(power: Floats) -> Floats:
    """Kim and Stern's power-normalised cepstra."""
    bands = power * _EMPHASIS @ gammatone_filters() + _TINY
    medium = np.maximum(uniform_filter1d(bands, 5, axis=0, mode="nearest"), _TINY)
    kept = _suppress_noise(medium)
    bands *= uniform_filter1d(kept / medium, 9, axis=1, mode="nearest").clip(0)
    level = bands.mean(axis=1, keepdims=True)
    running, _ = lfilter([0.001], [1, -0.999], level, axis=0, zi=[[level.mean()]])
    return (bands / (running + _TINY)) ** (1 / 15) @ dct_basis(bands.shape[1], 1, COEFFICIENTS)


def _suppress_noise(medium: Floats) -> Floats:
    """Subtract each band's slowly rising floor, and mask what follows a peak."""
    noise = _lower_envelope(medium)
    above = np.maximum(medium - noise, 0)
    # A peak that decays by a fixed factor is a running maximum of logs on a slope.
    slope = np.log(0.85) * np.arange(len(above))[:, None]
    peak = np.exp(np.maximum.accumulate(np.log(above + _TINY) - slope) + slope)
    peak_before = np.vstack([np.zeros_like(peak[:1]), peak[:-1]])
    masked = np.where(above >= 0.85 * peak_before, above, 0.2 * peak_before)
    floor = _lower_envelope(above)
    return np.where(medium >= 2 * noise, np.maximum(masked, floor), floor)


def _lower_envelope(power: Floats) -> Floats:
    """A low-pass filter that falls fast and rises slowly."""
    envelope, level = np.empty_like(power), 0.9 * power[0]
    for row, out in zip(power, envelope, strict=True):
        rise = row - level
        level = np.add(level, np.minimum(0.001 * rise, 0.5 * rise), out=out)
    return envelope


KINDS = {"mfcc": mfcc, "plp": rasta_plp, "pncc": pncc}
