"""What a page plays and draws: small mono audio with key tones removed, and its waveform."""

from __future__ import annotations

import io
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from diarist.audio import Recording
from diarist.audio.channels import choose_tracks
from diarist.audio.encode import encoder
from diarist.core.units import FRAME_SAMPLES
from diarist.pipeline.redact import redacted
from diarist.runtime.workers import advance

_BLOCK_SAMPLES = 1000 * FRAME_SAMPLES


class Sound(NamedTuple):
    webm: bytes
    peaks: bytes
    """The waveform's height in each frame."""


def sound_of(recording: Recording) -> Sound:
    mix = replace(choose_tracks(recording, "mix")[0], recording=redacted(recording))
    buffer, peaks, count = io.BytesIO(), [], recording.sample_count
    with encoder(buffer, ".webm", recording.rate_hz) as write:
        for first in range(0, count, _BLOCK_SAMPLES):
            write(block := mix.read(first, min(first + _BLOCK_SAMPLES, count)))
            peaks.append(np.maximum.reduceat(abs(block), np.arange(0, len(block), FRAME_SAMPLES)))
            advance(len(block) / count)
    heights = np.concatenate(peaks or [np.zeros(1)])
    # A few bangs must not flatten the speech, and quiet talkers should show.
    heights = np.minimum(heights / max(np.percentile(heights, 99.5), 1e-9), 1) ** 0.7
    return Sound(buffer.getvalue(), (255 * heights).astype(np.uint8).tobytes())
