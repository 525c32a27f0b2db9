"""Key presses (DTMF), and the steady tones of ringing, busy lines and beeps."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from diarist.core.arrays import fill_gaps, runs
from diarist.core.units import SAMPLE_RATE_HZ, Floats
from diarist.features.spectrum import (
    FBANK_HOP_SAMPLES,
    band_centres_hz,
    power_spectrum,
    undo_emphasis,
)

ROWS_HZ = np.array([697, 770, 852, 941])
COLUMNS_HZ = np.array([1209, 1336, 1477, 1633])
KEYS = ("123A", "456B", "789C", "*0#D")

_STEP_SAMPLES = 80
_STEPS_IN_WINDOW = 3  # 15 ms tells the rows apart, yet forgives a tone that is off frequency
_MIN_KEY_STEPS = 3
_SCREEN_SHARE = 0.5
_MIN_KEY_PURITY = 0.85
_ABRUPT_PURITY = 0.91
_SURE_PURITY = 0.99
_MIN_SURE_SAMPLES = 560
_ABRUPT_DB = 18
_KEY_TOLERANCE = 0.025  # exchanges must accept 1.5% and reject 3.5%
_MAX_TWIST_DB = 20
_SURE_TWIST_DB = 11
_MIN_TONE_ROWS = 12
_LONG_TONE_ROWS = 30
_LONG_TONE_PURITY = 0.93
_LOWEST_TONE_HZ = 320


@dataclass(frozen=True)
class Tone:
    start: int
    """In samples, like `stop`."""
    stop: int
    key: str | None = None


@dataclass(frozen=True)
class _Peaks:
    hz: Floats
    shares: Floats
    """Of all the power above the mains hum."""


def _two_strongest(samples: Floats) -> _Peaks:
    """The two strongest sinusoids, lower first."""
    size = 1 << max(12, (len(samples) - 1).bit_length())
    power = power_spectrum(samples[None] - samples.mean(), np.hanning(len(samples)), size)[0]
    hz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE_HZ)
    power[hz < 130] = 0
    total, found = power.sum() + 1e-30, []
    for _ in range(2):
        peak_hz = hz[power.argmax()]
        lobe = abs(hz - peak_hz) <= max(2 * SAMPLE_RATE_HZ / len(samples), 6)
        found.append((peak_hz, power[lobe].sum() / total))
        power[lobe] = 0
    return _Peaks(*np.array(sorted(found)).T)


@cache
def _key_basis() -> tuple[Floats, Floats]:
    """Each frequency's cosine and sine over one step, and the phase that a step advances it."""
    radians = 2 * np.pi * np.concatenate([ROWS_HZ, COLUMNS_HZ]) / SAMPLE_RATE_HZ
    waves = np.exp(-1j * np.arange(_STEP_SAMPLES)[:, None] * radians).astype(np.complex64)
    return waves.view(np.float32), np.exp(-1j * _STEP_SAMPLES * radians).astype(np.complex64)


def find_keys(samples: Floats) -> list[Tone]:
    """Short windows point at candidates; one long spectrum of each then decides."""
    steps = (samples - samples.mean())[: len(samples) // _STEP_SAMPLES * _STEP_SAMPLES]
    steps = steps.reshape(-1, _STEP_SAMPLES)
    count = len(steps) - _STEPS_IN_WINDOW + 1
    if count < _MIN_KEY_STEPS:
        return []
    basis, advance = _key_basis()
    by_step, energy_by_step = (
        (steps @ basis).view(np.complex64),
        np.einsum("ij,ij->i", steps, steps),
    )
    amplitudes = sum(by_step[i : i + count] * advance**i for i in range(_STEPS_IN_WINDOW))
    energy = sum(energy_by_step[i : i + count] for i in range(_STEPS_IN_WINDOW))
    power = np.ascontiguousarray(np.square(np.abs(amplitudes)).T) * (
        2 / _STEPS_IN_WINDOW / _STEP_SAMPLES
    )
    row, column = power[:4].max(axis=0), power[4:].max(axis=0)
    likely = (row + column > _SCREEN_SHARE * energy) & (np.minimum(row, column) > 0.008 * energy)

    candidates = []
    for first, stop in runs(likely):
        if stop - first < _MIN_KEY_STEPS:
            continue
        # Presses with little between them show as a dip in level or a change of key.
        level = (row + column)[first:stop]
        keys = 4 * power[:4, first:stop].argmax(axis=0) + power[4:, first:stop].argmax(axis=0)
        keys[level < 0.1 * np.percentile(level, 75)] = -1
        for key in np.unique(keys[keys >= 0]):
            for a, b in runs(fill_gaps(keys == key, 5)) + first:
                span = int(a * _STEP_SAMPLES), int((b + _STEPS_IN_WINDOW - 1) * _STEP_SAMPLES)
                if b - a >= _MIN_KEY_STEPS and (judged := _judge_key(samples, *span)):
                    candidates.append(judged)
    # Keys come in strings, so a doubtful one counts if a sure one is near.
    sure = np.array([tone.start for tone, is_sure in candidates if is_sure])
    kept = (tone for tone, _ in candidates if (abs(sure - tone.start) < SAMPLE_RATE_HZ).any())
    return sorted(kept, key=lambda tone: tone.start)


def _judge_key(samples: Floats, start: int, stop: int) -> tuple[Tone, bool] | None:
    """The key, if it may be one, and whether it surely is: a vowel can hit both frequencies."""
    peaks = _two_strongest(samples[start:stop])
    off_row, off_column = abs(peaks.hz[0] / ROWS_HZ - 1), abs(peaks.hz[1] / COLUMNS_HZ - 1)
    purity = peaks.shares.sum()
    twist_db = 10 * np.log10(peaks.shares.max() / max(peaks.shares.min(), 1e-9))
    if (
        purity < _MIN_KEY_PURITY
        or twist_db > _MAX_TWIST_DB
        or max(off_row.min(), off_column.min()) > _KEY_TOLERANCE
    ):
        return None

    def power_at(first: int) -> float:
        part = samples[max(0, first) :][: _STEPS_IN_WINDOW * _STEP_SAMPLES]
        phases = np.outer(peaks.hz, np.arange(len(part))) * (2 * np.pi / SAMPLE_RATE_HZ)
        return float(np.sum(abs(np.exp(-1j * phases) @ part) ** 2))

    around = max(power_at(start - 4 * _STEP_SAMPLES), power_at(stop + _STEP_SAMPLES))
    abrupt = power_at((start + stop) // 2 - _STEP_SAMPLES) > around * 10 ** (_ABRUPT_DB / 10)
    tone = Tone(start, stop, KEYS[off_row.argmin()][off_column.argmin()])
    clean = purity > (_ABRUPT_PURITY if abrupt else _SURE_PURITY)
    return tone, bool(clean and twist_db < _SURE_TWIST_DB and stop - start >= _MIN_SURE_SAMPLES)


def find_steady_tones(samples: Floats, log_mel: Floats) -> list[Tone]:
    """Stretches that are nothing but one or two unwavering sinusoids."""
    first_band = np.searchsorted(band_centres_hz(), _LOWEST_TONE_HZ) - 1
    power = undo_emphasis(log_mel)
    strongest = np.sort(power[:, first_band:], axis=1)[:, -8:].sum(axis=1)
    tones = []
    for first, stop in runs(strongest > 0.96 * power.sum(axis=1)):
        if stop - first >= _MIN_TONE_ROWS:
            span = int(first * FBANK_HOP_SAMPLES), int(stop * FBANK_HOP_SAMPLES)
            peaks = _two_strongest(samples[slice(*span)])
            needed = _LONG_TONE_PURITY if stop - first >= _LONG_TONE_ROWS else _SURE_PURITY
            if peaks.shares[peaks.hz >= _LOWEST_TONE_HZ].sum() >= needed:
                tones.append(Tone(*span))
    return tones
