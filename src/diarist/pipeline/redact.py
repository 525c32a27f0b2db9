"""The one step that all written audio passes through: key tones go, on every channel."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from diarist.audio import Recording
from diarist.core.arrays import fill_gaps, runs, runs_touching
from diarist.core.spans import Span, join_spans, touching
from diarist.core.units import Floats, Ints, Seconds, seconds_to_samples
from diarist.detect.key_traces import CONTEXT_SECONDS, STEPS_PER_SECOND, key_logits
from diarist.runtime.spool import Spool
from diarist.runtime.workers import parallel_map

_SURE_LOGIT = 2.0  # at 1, over 0.5% of the speech in real two-channel calls is touched
_DOUBTFUL_LOGIT = -4.0  # beside a sure key, a chance of 2% is worth a moment of speech
_EDGE_STEPS, _EDGE_LOGIT = 3, -1.0  # a recording may begin or end with a mere scrap of a key
_LONGEST_PAUSE_SECONDS = 1.5  # between the keys of one string, in which a masked one may hide
_LEAD_SECONDS = 0.1  # a codec smears a tone forwards by up to a frame
_TAIL_SECONDS = 0.5  # the longest echo of a line
_GRID_SECONDS = 0.25  # edges fall on it, lest a tone that is found a step sooner show which it was
_BLOCK_SECONDS = 60
_FADE_SECONDS = 0.01  # long enough not to click


def fade_in(samples_in: Ints, rate_hz: int) -> Floats:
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


def _logits(recording: Recording) -> Floats:
    """For each step, the log odds of a key on the likeliest channel."""
    rate_hz, seconds = recording.rate_hz, math.ceil(recording.sample_count / recording.rate_hz)

    def of_block(first: int) -> Floats:
        stop = min(first + _BLOCK_SECONDS, seconds)
        around = (first - CONTEXT_SECONDS) * rate_hz, (stop + CONTEXT_SECONDS) * rate_hz
        each = [key_logits(channel.read(*around), rate_hz) for channel in recording.channels]
        own = np.max(each, axis=0)[CONTEXT_SECONDS * STEPS_PER_SECOND :]
        return own[: (stop - first) * STEPS_PER_SECOND]

    blocks = parallel_map(of_block, range(0, seconds, _BLOCK_SECONDS))
    steps = math.ceil(recording.sample_count * STEPS_PER_SECOND / rate_hz)
    return np.concatenate([np.empty(0, np.float32), *blocks])[:steps]


def _strings(logits: Floats) -> list[Span]:
    """Chains of doubtful traces that hold a sure one, in seconds from the first step."""
    chains = fill_gaps(logits > _DOUBTFUL_LOGIT, round(_LONGEST_PAUSE_SECONDS * STEPS_PER_SECOND))
    needed = np.full_like(logits, _SURE_LOGIT)
    needed[:_EDGE_STEPS] = needed[-_EDGE_STEPS:] = _EDGE_LOGIT
    found = runs(runs_touching(chains, logits > needed)) / STEPS_PER_SECOND
    return [(start, end) for start, end in found.tolist()]


def key_spans(recording: Recording) -> list[Span]:
    """The file times at which a key, or what is left of one, may sound on any channel."""

    def on_grid(seconds: Seconds, rounded: Callable[[float], int]) -> Seconds:
        time = recording.start + rounded(seconds / _GRID_SECONDS) * _GRID_SECONDS
        return min(max(time, recording.start), recording.end)

    spans = join_spans(
        (on_grid(start - _LEAD_SECONDS, math.floor), on_grid(end + _TAIL_SECONDS, math.ceil))
        for start, end in _strings(_logits(recording))
    )
    return [(start, end) for start, end in spans if end > start]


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
