"""Two ways to read keys from 16 kHz samples, neither of which shares code with diarist."""

import subprocess

import numpy as np


def told_decoder(samples, start, stop):
    """The likeliest row and column between two samples."""
    size = max(stop - start, 16_000)
    power = abs(np.fft.rfft(samples[start:stop] * np.kaiser(stop - start, 3), size)) ** 2 + 1e-30
    hz = np.fft.rfftfreq(size, 1 / 16_000)

    def prominence(tone):
        peak, around = power[abs(hz / tone - 1) < 0.015].max(), power[abs(hz - tone) < 200]
        return peak / np.sqrt(np.median(around))

    groups = (697, 770, 852, 941), (1209, 1336, 1477, 1633)
    return tuple(int(np.argmax([prominence(tone) for tone in group])) for group in groups)


def multimon(samples):
    """The keys that `multimon-ng` reads, at a level that suits it."""
    faster = np.interp(
        np.arange(0, len(samples), 16_000 / 22_050), np.arange(len(samples)), samples
    )
    raw = (faster * 30_000 / (abs(faster).max() + 1e-9)).astype("<i2").tobytes()
    command = ["multimon-ng", "-q", "-a", "DTMF", "-t", "raw", "-"]
    lines = subprocess.run(command, input=raw, check=True, capture_output=True).stdout
    return "".join(line[-1] for line in lines.decode().splitlines())
