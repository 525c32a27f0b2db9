"""The one step that all written audio passes through: key tones go, on every channel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from diarist.audio import Recording
from diarist.audio.recording import at_analysis_rate
from diarist.core.spans import Span, join_spans, touching
from diarist.core.units import SAMPLE_RATE_HZ, Floats, seconds_to_samples
from diarist.detect.tones import find_keys
from diarist.runtime.spool import Spool

_FADE_SECONDS = 0.01  # long enough not to click


def fade_in(samples_in: np.ndarray, rate_hz: int) -> Floats:
    """The gain that many samples into a sound: exactly 0 at or before its start, then up to 1."""
    share = np.clip(samples_in / (_FADE_SECONDS * rate_hz), 0, 1)
    return np.square(np.sin(np.pi / 2 * share)).astype(np.float32)


class _Silenced(Spool):
    """A view of a channel. The fades lie outside the spans, which are in samples."""

    def __init__(self, channel: Spool, spans: Sequence[Span], rate_hz: int) -> None:
        self._channel, self._spans, self._rate_hz = channel, spans, rate_hz

    def __len__(self) -> int:
        return len(self._channel)

    def read(self, start: int, stop: int) -> Floats:
        samples, reach = self._channel.read(start, stop), int(_FADE_SECONDS * self._rate_hz)
        for low, high in touching(self._spans, start - reach, stop + reach):
            first, last = max(start, int(low) - reach), min(stop, int(high) + reach)
            places = np.arange(first, last)
            gains = fade_in(np.maximum(low - places, places - high + 1), self._rate_hz)
            part = samples[first - start : last - start]
            part[:] = part * gains + 0  # adding 0 turns -0.0, which keeps a sample's sign, into 0.0
        return samples


def key_spans(recording: Recording) -> list[Span]:
    """The file times at which a key, or what is left of one, may sound on any channel."""
    heard, step = at_analysis_rate(recording), 60 * SAMPLE_RATE_HZ
    return join_spans(
        (
            recording.start + (first + key.start) / SAMPLE_RATE_HZ - 0.04,
            recording.start + (first + key.stop) / SAMPLE_RATE_HZ + 0.3,
        )
        for channel in heard.channels
        for first in range(0, len(channel), step)
        for key in find_keys(channel.read(first, first + step + SAMPLE_RATE_HZ))
    )


def redacted(recording: Recording, spans: Sequence[Span] = ()) -> Recording:
    """The same rate, channels and length, silent at keys and in `spans`, which are file times."""
    rate_hz = recording.rate_hz
    silent = [
        (
            seconds_to_samples(start - recording.start, rate_hz),
            seconds_to_samples(end - recording.start, rate_hz),
        )
        for start, end in join_spans([*key_spans(recording), *spans])
        if end > start
    ]
    return replace(recording, channels=[_Silenced(c, silent, rate_hz) for c in recording.channels])
