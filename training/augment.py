"""What happens to a voice on its way to a file: rooms, noise, microphones and telephones."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq
from scipy.signal import fftconvolve, resample_poly

from diarist.core.units import SAMPLE_RATE_HZ


def at_level(samples, level_db):
    """Scale to a root-mean-square level, in decibels below full scale."""
    return samples * np.float32(10 ** (level_db / 20) / (samples.std() + 1e-9))


def excerpt(rng, samples, length):
    """A stretch from a random place; a source that is too short wraps around."""
    if len(samples) < length:
        return np.resize(np.roll(samples, rng.integers(len(samples))), length)
    start = rng.integers(len(samples) - length + 1)
    return samples[start : start + length]


def fade(length, edge_samples):
    """Gains that rise from 0 at the start and fall to 0 at the end."""
    return np.minimum(np.minimum(np.arange(length), np.arange(length)[::-1]) / edge_samples, 1)


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def change_speed(samples, factor):
    return resample_poly(samples, 100, round(100 * factor)).astype(np.float32)


def filtered(samples, gain_at_hz):
    size = next_fast_len(len(samples), real=True)
    gains = gain_at_hz(rfftfreq(size, 1 / SAMPLE_RATE_HZ)).astype(np.float32)
    return irfft(rfft(samples, size) * gains, size)[: len(samples)]


def room_response(rng, rooms):
    """A measured hall made smaller, or decaying noise, behind a direct path."""
    times = np.arange(SAMPLE_RATE_HZ // 2) / SAMPLE_RATE_HZ
    if rng.random() < 0.4 and rooms:
        measured = pick(rng, rooms)
        tail = np.resize(measured[abs(measured).argmax() + 16 :], len(times))
    else:
        tail = rng.standard_normal(len(times)) * (rng.random(len(times)) < 0.02 + 20 * times)
    response = tail * 1e-3 ** (times / rng.uniform(0.15, 0.9))
    response *= 10 ** (-rng.uniform(-5, 12) / 20) / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)


def reverberate(samples, response):
    return fftconvolve(samples, response)[: len(samples)]


def coloured_noise(rng, length):
    slope = rng.uniform(0, 1.1)
    return filtered(rng.standard_normal(length, np.float32), lambda hz: (hz + 50) ** -slope)


def microphone(rng, samples, spread_db=3.5):
    """A smooth random frequency response."""
    knots_hz = [0, 150, 400, 900, 1800, 3200, 5200, 8000]
    gains = 10 ** (rng.normal(0, spread_db, len(knots_hz)) / 20)
    return filtered(samples, lambda hz: np.interp(hz, knots_hz, gains))


def band_limit(samples, low_hz, high_hz):
    edges_hz = [low_hz / 3, low_hz, high_hz, high_hz + 300]
    return filtered(samples, lambda hz: np.interp(hz, edges_hz, [0, 1, 1, 0]))


def telephone(rng, samples):
    """The telephone band at 8 kHz with mu-law rounding, and back to 16 kHz."""
    narrow = band_limit(samples, rng.uniform(80, 350), rng.uniform(3200, 3700))[::2]
    squeezed = np.log1p(255 * np.minimum(abs(narrow), 1)) / np.log(256)
    rounded = np.sign(narrow) * (256 ** (np.round(squeezed * 127) / 127) - 1) / 255
    stuffed = np.zeros(len(samples), np.float32)
    stuffed[::2] = 2 * rounded
    return filtered(stuffed, lambda hz: np.interp(hz, [3700, 4300], [1, 0]))


def degrade(rng, samples, corpus):
    """One random recording condition."""
    if rng.random() < 0.5:
        samples = reverberate(samples, room_response(rng, corpus.rooms))
    samples = at_level(samples, -26)
    for chance, sources, below_db in [
        (0.25, corpus.noise, (5, 25)),
        (0.15, corpus.music, (5, 22)),
        (0.15, [pick(rng, corpus.voices).samples], (12, 25)),
    ]:
        if rng.random() < chance:
            sound = excerpt(rng, pick(rng, sources), len(samples))
            samples = samples + at_level(sound, -26 - rng.uniform(*below_db))
    if rng.random() < 0.65:
        samples = samples + at_level(coloured_noise(rng, len(samples)), -26 - rng.uniform(6, 40))
    samples = at_level(microphone(rng, samples), rng.uniform(-32, -20))
    channel = rng.random()
    if channel < 0.33:
        return telephone(rng, samples)
    if channel < 0.43:
        return band_limit(samples, rng.uniform(40, 200), rng.uniform(4500, 7500))
    return samples
