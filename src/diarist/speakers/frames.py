"""Frame-level speaker features: the built-in model's embedding beside the spectrum's shape."""

from __future__ import annotations

import numpy as np

from diarist.core.units import Floats
from diarist.features.spectrogram import ROWS_PER_FRAME, Spectrogram
from diarist.features.spectrum import FBANK_BANDS
from diarist.models.builtin import VOICE_CONTEXT_FRAMES, VOICE_DIMENSIONS, voice_vectors
from diarist.runtime.spool import Spool

_BANDS = FBANK_BANDS // 2
DIMENSIONS = VOICE_DIMENSIONS + _BANDS
_DEPTH = 16  # how far below a frame's loudest band the others are still seen, in log units
_NARROWBAND_DEPTH = 8.5


def frame_features(vectors: Floats, log_mel: Floats) -> Floats:
    rows = log_mel[0::ROWS_PER_FRAME] + log_mel[1::ROWS_PER_FRAME]
    bands = (rows[:, 0::2] + rows[:, 1::2]) / (2 * ROWS_PER_FRAME)
    return np.hstack([vectors, np.maximum(bands, bands.max(axis=1, keepdims=True) - _DEPTH)])


class VoiceFrames:
    def __init__(self, spectrogram: Spectrogram) -> None:
        self._rows = Spool((DIMENSIONS,))

        def analyse(block: range) -> None:
            vectors = spectrogram.apply(voice_vectors, block, VOICE_CONTEXT_FRAMES)
            self._rows.write(
                block.start, frame_features(vectors, spectrogram.read(block.start, block.stop))
            )

        spectrogram.map_blocks(analyse, share=1)

    def read(self, first: int, stop: int) -> Floats:
        """[frame, feature]"""
        return self._rows.read(first, stop)


def is_narrowband(mean_features: Floats) -> bool:
    """Whether speech has next to nothing above 4.5 kHz, as on a telephone."""
    bands = mean_features[VOICE_DIMENSIONS:]
    return bool(bands[-7:-2].mean() < bands.max() - _NARROWBAND_DEPTH)
