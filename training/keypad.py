"""Key presses as people and diallers make them, and the codecs that they travel through."""

import subprocess
from typing import NamedTuple

import numpy as np

from diarist.core.units import SAMPLE_RATE_HZ, seconds_to_samples
from diarist.detect.tones import COLUMNS_HZ, ROWS_HZ
from training import augment

CODECS = {  # FFmpeg's options, the last of which is the container
    "mu-law": "-ar 8000 -c:a pcm_mulaw -f au",
    "GSM": "-ar 8000 -c:a libgsm -f gsm",
    "Opus": "-c:a libopus -b:a 16k -application voip -compression_level 1 -f ogg",
}


class Press(NamedTuple):
    start: int
    """In samples, like `stop`."""
    stop: int
    row: int
    column: int


def log_uniform(rng, low, high):
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def dial(rng, start, stop, count, fixed_seconds=None):
    """Up to `count` presses between two samples, at a machine's even pace or a hand's."""
    seconds = log_uniform(rng, 0.04, 0.3) if rng.random() < 0.93 else log_uniform(rng, 0.3, 3)
    pause = log_uniform(rng, 0.04, 0.9)
    spread, presses = rng.choice([0, 0.15, 0.4]), []
    for _ in range(count):
        length = seconds_to_samples(fixed_seconds or max(0.04, seconds * rng.lognormal(0, spread)))
        if start + length > stop:
            break
        presses.append(Press(start, start + length, *rng.integers(4, size=2)))
        start += length + seconds_to_samples(max(0.04, pause * rng.lognormal(0, spread)))
    return presses


def sound(rng, presses, length, *, off=0.0, twist_db=0.0):
    """Unit power during a press. Each of the eight tones is out of tune by up to `off`."""
    track, edge_samples = np.zeros(length, np.float32), log_uniform(rng, 1, 100)
    hz = np.stack([ROWS_HZ, COLUMNS_HZ]) * (1 + off * rng.uniform(-1.5, 1.5, (2, 4)).clip(-1, 1))
    amplitudes = np.array([1, 10 ** (twist_db / 20)])
    amplitudes *= np.sqrt(2) / np.linalg.norm(amplitudes)
    for start, stop, row, column in presses:
        cycles = np.outer(np.arange(stop - start), hz[[0, 1], [row, column]] / SAMPLE_RATE_HZ)
        tones = np.sin(2 * np.pi * (cycles + rng.random(2))) @ amplitudes
        track[start:stop] = tones * augment.fade(stop - start, edge_samples)
    return track


def through(codec, samples):
    """Encoded and decoded again by the `ffmpeg` command, at 16 kHz."""
    raw, options = f"-f f32le -ac 1 -ar {SAMPLE_RATE_HZ}", CODECS[codec]
    data = samples.astype("<f4").tobytes()
    for arguments in (f"{raw} -i - {options} -", f"-f {options.split()[-1]} -i - {raw} -"):
        command = ["ffmpeg", "-v", "error", *arguments.split()]
        data = subprocess.run(command, input=data, check=True, capture_output=True).stdout
    return np.frombuffer(data + bytes(4 * len(samples)), "<f4", len(samples)).copy()
