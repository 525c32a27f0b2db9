"""Turn decoded frames of any format into float blocks at one rate."""

from __future__ import annotations

from typing import Any

import av
import numpy as np

from diarist.core.errors import AudioError
from diarist.core.units import Floats

MAX_CHANNELS = 64
_BATCH_SAMPLES = 1 << 16  # resampling a codec's short frames one by one costs more than decoding
# From PyAV 19 a resampler starts threads of its own, which would fight ours.
_ONE_THREAD: dict[str, Any] = {"threads": 1} if hasattr(av.AudioResampler, "threads") else {}


class Resampler:
    """Blocks are [sample, channel]. The channels stay those of the first frame."""

    def __init__(self, rate_hz: int) -> None:
        self.rate_hz = rate_hz
        self._layout: av.AudioLayout | None = None
        self._queue = av.AudioFifo()
        self._filter: av.AudioResampler | None = None

    def feed(self, frame: av.AudioFrame, *, at_once: bool = False) -> list[Floats]:
        blocks = []
        frame.pts = None
        try:
            self._queue.write(frame)
        except ValueError:  # the rate or layout changed, as in joined files and broadcasts
            blocks = self.flush()
            self._queue.write(frame)
        if at_once or self._queue.samples >= _BATCH_SAMPLES:
            blocks += self._convert(self._queue.read())
        return blocks

    def feed_array(self, samples: Floats, rate_hz: int) -> list[Floats]:
        """`samples` is [sample, channel]."""
        packed = np.ascontiguousarray(samples, np.float32).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(packed, "flt", f"{samples.shape[1]} channels")
        frame.sample_rate = rate_hz
        return self.feed(frame, at_once=True)

    def flush(self) -> list[Floats]:
        blocks = self._convert(self._queue.read()) if self._queue.samples else []
        blocks += self._convert(None)
        self._queue, self._filter = av.AudioFifo(), None
        return blocks

    def _convert(self, frame: av.AudioFrame | None) -> list[Floats]:
        if frame is not None and self._filter is None:
            self._layout = self._layout or frame.layout
            if self._layout.nb_channels > MAX_CHANNELS:
                raise AudioError(f"more channels than the limit of {MAX_CHANNELS}")
            self._filter = av.AudioResampler("flt", self._layout, self.rate_hz, **_ONE_THREAD)
        frames = self._filter.resample(frame) if self._filter else []
        blocks: list[Floats] = [
            np.asarray(f.to_ndarray(), np.float32).reshape(f.samples, -1) for f in frames
        ]
        if not all(np.isfinite(block).all() for block in blocks):
            raise AudioError("some samples are NaN or infinite")
        return blocks
