"""One signal to analyse: a channel of a recording, or a weighted sum of its channels."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from diarist.audio.recording import Recording
from diarist.core.units import FRAME_SAMPLES, Floats, Mask

_GATE_GAIN = 0.03


@dataclass(frozen=True)
class Track:
    recording: Recording
    weights: Mapping[int, float]
    """The share of each channel, by index."""
    channel: int | None = None
    """What turns found here record as their channel."""
    muted: Mask | None = field(default=None, repr=False)
    """Frames in which nobody on this track speaks, whatever it sounds like."""
    inverted: Mapping[int, Mask] = field(default_factory=dict, repr=False)
    """For some channels, the frames in which their polarity is reversed."""
    delay_samples: int = 0
    """How late the channels are, which reading undoes."""

    @property
    def frame_count(self) -> int:
        return math.ceil(self.recording.sample_count / FRAME_SAMPLES)

    def read(self, start: int, stop: int) -> Floats:
        """Exactly `stop - start` samples, with zeros beyond either end."""
        start, stop = start + self.delay_samples, stop + self.delay_samples
        first, *others = (self._share(channel, start, stop) for channel in self.weights)
        return sum(others, first)

    def _share(self, channel: int, start: int, stop: int) -> Floats:
        samples = self.recording.channels[channel].read(start, stop)
        samples *= np.float32(self.weights[channel])
        if channel in self.inverted and stop > start:
            frames = np.arange(start // FRAME_SAMPLES - 1, stop // FRAME_SAMPLES + 2)
            signs = 1 - 2 * self.inverted[channel].take(frames, mode="clip")
            samples *= np.interp(np.arange(start, stop), (frames + 0.5) * FRAME_SAMPLES, signs)
        return samples

    def read_frames(self, first: int, stop: int) -> Floats:
        return self.read(first * FRAME_SAMPLES, stop * FRAME_SAMPLES)

    def read_gated(self, first: int, stop: int) -> Floats:
        """As `read_frames`, with the muted frames turned far down."""
        samples = self.read_frames(first, stop)
        if self.muted is None:
            return samples
        gains = np.where(self.muted[first:stop], _GATE_GAIN, 1)
        centres = (np.arange(len(gains)) + 0.5) * FRAME_SAMPLES
        return samples * np.interp(np.arange(len(samples)), centres, gains).astype(np.float32)

    def blocks(self, frames_each: int) -> list[range]:
        """All the frames, in stretches of at most `frames_each`."""
        count = self.frame_count
        return [range(i, min(i + frames_each, count)) for i in range(0, count, frames_each)]
