"""A track's log mel energies: computed once, and read by every detector and model."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from diarist.audio.track import Track
from diarist.core.units import FRAME_SAMPLES, Floats, Ints
from diarist.features.spectrum import FBANK_BANDS, FBANK_HOP_SAMPLES, FBANK_WINDOW_SAMPLES, fbank
from diarist.runtime.spool import Spool
from diarist.runtime.workers import parallel_map

Result = TypeVar("Result")

ROWS_PER_FRAME = FRAME_SAMPLES // FBANK_HOP_SAMPLES
BLOCK_FRAMES = 1500
MARGIN_SAMPLES = (FBANK_WINDOW_SAMPLES - FBANK_HOP_SAMPLES) // 2
_FLOOR = 1e-24  # below any recording's noise, so that each reader can set its own


def log_mel_rows(samples: Floats) -> Floats:
    """`samples` must include `MARGIN_SAMPLES` on each side, which centres a row on its 10 ms."""
    return fbank(samples, floor=_FLOOR)


class Spectrogram:
    """Two rows of `FBANK_BANDS` for each frame."""

    def __init__(self, track: Track, share: float = 0) -> None:
        self.frame_count = track.frame_count
        self._blocks = track.blocks(BLOCK_FRAMES)
        self._rows = Spool((FBANK_BANDS,))

        def analyse(block: range) -> None:
            start, stop = block.start * FRAME_SAMPLES, block.stop * FRAME_SAMPLES
            samples = track.read(start - MARGIN_SAMPLES, stop + MARGIN_SAMPLES)
            self._rows.write(block.start * ROWS_PER_FRAME, log_mel_rows(samples))

        self.map_blocks(analyse, share)

    def map_blocks(self, function: Callable[[range], Result], share: float = 0) -> list[Result]:
        """`share` is how much of the current stage this is."""
        return parallel_map(function, self._blocks, share=share)

    def read(self, first_frame: int, stop_frame: int) -> Floats:
        return self._rows.read(first_frame * ROWS_PER_FRAME, stop_frame * ROWS_PER_FRAME)

    def select(self, frames: Ints) -> Floats:
        """The rows of some frames that are ascending and near each other."""
        rows = self.read(frames[0], frames[-1] + 1).reshape(-1, ROWS_PER_FRAME, FBANK_BANDS)
        return rows[frames - frames[0]].reshape(-1, FBANK_BANDS)

    def apply(
        self, network: Callable[[Floats], Floats], block: range, context_frames: int
    ) -> Floats:
        """A network's output for each frame of a block, given the context that it needs."""
        first = max(0, block.start - context_frames)
        stop = min(self.frame_count, block.stop + context_frames)
        return network(self.read(first, stop))[block.start - first : block.stop - first]
