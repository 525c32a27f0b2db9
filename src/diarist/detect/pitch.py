"""Pitch and voicing in the manner of YAAPT: spectral and temporal evidence, then one best path."""

from __future__ import annotations

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import maximum_filter1d
from scipy.signal import firwin, oaconvolve

from diarist.cluster.viterbi import viterbi
from diarist.core.units import Floats
from diarist.features.narrowband import HOP_SAMPLES, RATE_HZ, WINDOW_SAMPLES
from diarist.features.spectrum import power_spectrum, split_frames

_LOW_HZ, _HIGH_HZ = 60, 400
_CANDIDATES_HZ = np.geomspace(_LOW_HZ, _HIGH_HZ, 40)
_FFT_SIZE = 1024
_HARMONICS = np.arange(1, 4)
_VOICED_ENERGY_RATIO = 0.75
_OCTAVE_COST, _VOICING_COST = 2.0, 0.4


def track_pitch(samples: Floats) -> Floats:
    """Hertz for each narrowband frame of 8 kHz samples, or 0 where it is unvoiced."""
    passband = firwin(151, [50, 1500], pass_zero=False, fs=RATE_HZ).astype(np.float32)
    # Squaring restores a fundamental that the telephone band has removed.
    plain, squared = (
        split_frames(oaconvolve(signal, passband, "same"), WINDOW_SAMPLES, HOP_SAMPLES)
        for signal in (samples, np.square(samples))
    )
    if not len(plain):
        return np.zeros(0)
    taper = np.hanning(WINDOW_SAMPLES)
    magnitudes, restored = (np.sqrt(power_spectrum(f, taper, _FFT_SIZE)) for f in (plain, squared))
    bins_per_hz = _FFT_SIZE / RATE_HZ

    low_energy = magnitudes[
        :, round(2 * _LOW_HZ * bins_per_hz) : round(_HIGH_HZ * bins_per_hz)
    ].sum(axis=1)
    energy_ratio = low_energy / (low_energy.mean() + 1e-20)
    harmonics = np.rint(np.outer(_CANDIDATES_HZ, _HARMONICS) * bins_per_hz).astype(int)
    harmony = np.cbrt(restored[:, harmonics].prod(axis=2))
    harmony /= harmony.max(axis=1, keepdims=True) + 1e-20
    periodicity = maximum_filter1d(_cross_correlation(plain), 5, axis=1)
    periodicity = periodicity[:, np.rint(RATE_HZ / _CANDIDATES_HZ).astype(int)]

    octaves = np.log2(_CANDIDATES_HZ / _LOW_HZ)
    voiced_cost = (
        1 - 0.7 * periodicity - 0.3 * harmony - 0.03 * octaves
    )  # a period's multiples fit too
    unvoiced_cost = 0.42 * np.minimum(energy_ratio / _VOICED_ENERGY_RATIO, 2)
    transitions = np.full((len(octaves) + 1,) * 2, _VOICING_COST)
    transitions[1:, 1:], transitions[0, 0] = _OCTAVE_COST * abs(octaves[:, None] - octaves), 0
    path = viterbi(np.column_stack([unvoiced_cost, voiced_cost]), transitions)
    return np.concatenate([[0], _CANDIDATES_HZ])[path]


def _cross_correlation(frames: Floats) -> Floats:
    """Of each frame with itself at every lag, normalised by the energy of the parts that meet."""
    products = irfft(np.square(abs(rfft(frames, 2 * WINDOW_SAMPLES))))[:, :WINDOW_SAMPLES]
    energy = np.square(frames)
    head, tail = np.cumsum(energy, axis=1)[:, ::-1], np.cumsum(energy[:, ::-1], axis=1)[:, ::-1]
    return products / (np.sqrt(head) * np.sqrt(tail) + 1e-20)
