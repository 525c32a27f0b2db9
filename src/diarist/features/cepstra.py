"""Mel cepstra of a track, over the whole band or a part of it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from diarist.audio.track import Track
from diarist.core.units import SAMPLE_RATE_HZ, Floats
from diarist.features.spectrum import FBANK_HOP_SAMPLES, mel_energies
from diarist.runtime.workers import parallel_map

_BLOCK_ROWS = 3000
_TINY = np.float32(1e-20)


@cache
def dct_basis(bands: int, first: int, count: int) -> Floats:
    """Columns `first` onwards of the orthonormal type-II cosine transform."""
    order = np.arange(first, first + count)
    basis = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, order))
    return (basis * np.sqrt(np.where(order, 2, 1) / bands)).astype(np.float32)


def log_cepstra(energies: Floats, count: int) -> Floats:
    # A floor tied to the row keeps empty bands from swamping its shape, at any gain.
    floor = np.float32(1e-7) * energies.sum(axis=1, keepdims=True) + _TINY
    return np.log(energies + floor) @ dct_basis(energies.shape[1], 1, count)


@dataclass(frozen=True)
class Mfcc:
    count: int = 12
    """Coefficients from the first; the zeroth is left out."""
    bands: int = 24
    window_ms: int = 25
    hop_ms: int = 10
    low_hz: float = 20
    high_hz: float = SAMPLE_RATE_HZ / 2
    with_energy: bool = False
    """Append the log of the energy in the band."""

    @property
    def rows_per_second(self) -> float:
        return 1000 / self.hop_ms

    def of_samples(self, samples: Floats) -> Floats:
        energies = mel_energies(
            samples,
            bands=self.bands,
            window_samples=self.window_ms * SAMPLE_RATE_HZ // 1000,
            hop_samples=self.hop_ms * SAMPLE_RATE_HZ // 1000,
            low_hz=self.low_hz,
            high_hz=self.high_hz,
        )
        cepstra = log_cepstra(energies, self.count)
        if self.with_energy:
            return np.hstack([cepstra, np.log(energies.sum(axis=1, keepdims=True) + _TINY)])
        return cepstra

    def of_track(self, track: Track) -> Floats:
        """Row i is centred on the i-th hop. There are enough rows to cover every frame."""
        hop, window = (ms * SAMPLE_RATE_HZ // 1000 for ms in (self.hop_ms, self.window_ms))
        rows = -(-track.frame_count * 2 * FBANK_HOP_SAMPLES // hop)
        result = np.empty((rows, self.count + self.with_energy), np.float32)

        def analyse(first: int) -> None:
            part = result[first : first + _BLOCK_ROWS]
            start = first * hop - (window - hop) // 2
            part[:] = self.of_samples(track.read(start, start + (len(part) - 1) * hop + window))

        parallel_map(analyse, range(0, rows, _BLOCK_ROWS), share=1)
        return result


BANDS = {
    "full": Mfcc(count=19, bands=32),
    "1.5-2.5": Mfcc(count=3, bands=4, low_hz=1500, high_hz=2500),
    "2.5-3.5": Mfcc(count=3, bands=4, low_hz=2500, high_hz=3500),
    "3.5-4.5": Mfcc(count=3, bands=4, low_hz=3500, high_hz=4500),
}
"""The cepstra that there is a background model for, by kilohertz."""


def deltas(rows: Floats) -> Floats:
    """The slope over five rows."""
    padded = np.pad(rows, [(2, 2), (0, 0)], mode="edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10
