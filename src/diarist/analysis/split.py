"""Each speaker's audio, cut from a recording without clicks and without key tones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from diarist.audio import Recording
from diarist.core.records import Turn
from diarist.core.spans import Span, touching
from diarist.core.units import Floats, seconds_to_samples
from diarist.pipeline.redact import fade_in, redacted

_BLOCK_SECONDS = 10


def speaker_channels(recording: Recording, turns: Sequence[Turn]) -> list[int]:
    """The one channel that a speaker was found on, or else all of them."""
    everything = list(range(len(recording.channels)))
    own = {(turn.channel or 0) - 1 for turn in turns}
    return list(own) if len(own) == 1 and own <= set(everything) else everything


class Cutter:
    """Blocks are [sample, channel], at the recording's rate."""

    def __init__(self, recording: Recording) -> None:
        self.recording = redacted(recording)

    def joined(self, spans: Sequence[Span], channels: Sequence[int]) -> Iterator[Floats]:
        for span in spans:
            yield from self._blocks(span, [span], channels)

    def in_place(self, spans: Sequence[Span], channels: Sequence[int]) -> Iterator[Floats]:
        """As long as the recording, and silent outside the spans."""
        return self._blocks((self.recording.start, self.recording.end), spans, channels)

    def _sample(self, seconds: float) -> int:
        sample = seconds_to_samples(seconds - self.recording.start, self.recording.rate_hz)
        return min(max(sample, 0), self.recording.sample_count)

    def _blocks(
        self, extent: Span, spans: Sequence[Span], channels: Sequence[int]
    ) -> Iterator[Floats]:
        recording, rate_hz = self.recording, self.recording.rate_hz
        last = self._sample(extent[1])
        for first in range(self._sample(extent[0]), last, _BLOCK_SECONDS * rate_hz):
            stop = min(first + _BLOCK_SECONDS * rate_hz, last)
            block = np.zeros((stop - first, len(channels)), np.float32)
            for span in touching(
                spans, recording.start + first / rate_hz, recording.start + stop / rate_hz
            ):
                low, high = map(self._sample, span)
                a, b = max(low, first), min(high, stop)
                inside = np.minimum(
                    np.arange(a - low, b - low), np.arange(high - a - 1, high - b - 1, -1)
                )
                gains = fade_in(inside, rate_hz)
                for column, channel in enumerate(channels if b > a else ()):
                    block[a - first : b - first, column] = (
                        recording.channels[channel].read(a, b) * gains
                    )
            yield block
