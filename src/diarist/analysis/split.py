"""Each speaker's audio, cut from a recording without clicks and without key tones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from diarist.audio import Recording
from diarist.core.records import Event, Turn
from diarist.core.spans import Span, join_spans, subtract, touching
from diarist.core.units import Floats, seconds_to_samples

_FADE_SECONDS = 0.01
_KEY_MARGIN_SECONDS = 0.04  # a codec smears a tone, and the detector's edges are not exact
_BLOCK_SECONDS = 10


def speaker_channels(recording: Recording, turns: Sequence[Turn]) -> list[int]:
    """The one channel that a speaker was found on, or else all of them."""
    everything = list(range(len(recording.channels)))
    own = {(turn.channel or 0) - 1 for turn in turns}
    return list(own) if len(own) == 1 and own <= set(everything) else everything


class Cutter:
    """Blocks are [sample, channel], at the recording's rate."""

    def __init__(self, recording: Recording, events: Sequence[Event]) -> None:
        self.recording = recording
        keys = (event for event in events if event.kind.startswith("dtmf"))
        self._keys = join_spans(
            (e.start - _KEY_MARGIN_SECONDS, e.end + _KEY_MARGIN_SECONDS) for e in keys
        )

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
        audible, last = subtract(spans, self._keys), self._sample(extent[1])
        fade = (
            np.sin(np.linspace(0, np.pi / 2, round(_FADE_SECONDS * rate_hz) + 1, dtype=np.float32))
            ** 2
        )
        for first in range(self._sample(extent[0]), last, _BLOCK_SECONDS * rate_hz):
            stop = min(first + _BLOCK_SECONDS * rate_hz, last)
            block = np.zeros((stop - first, len(channels)), np.float32)
            for span in touching(
                audible, recording.start + first / rate_hz, recording.start + stop / rate_hz
            ):
                low, high = map(self._sample, span)
                a, b = max(low, first), min(high, stop)
                inside = np.minimum(
                    np.arange(a - low, b - low), np.arange(high - a - 1, high - b - 1, -1)
                )
                gains = fade.take(inside, mode="clip")
                for column, channel in enumerate(channels if b > a else ()):
                    block[a - first : b - first, column] = (
                        recording.channels[channel].read(a, b) * gains
                    )
            yield block
