"""The fusion paper: three kinds of cepstra added, and a histogram for each coefficient.

Nothing is downloaded.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.signal import resample_poly

from diarist.core.arrays import moving_mean, softmax
from diarist.core.errors import OptionError
from diarist.core.units import FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats, Ints
from diarist.detect.pitch import track_pitch
from diarist.detect.scene import Scene
from diarist.features import narrowband
from diarist.features.narrowband import HOP_SAMPLES, WINDOW_SAMPLES
from diarist.methods.labels import Labels
from diarist.speakers.histogram import Histograms

FEATURES = ("sum", "concatenation", *narrowband.KINDS)
_DECIMATION = SAMPLE_RATE_HZ // narrowband.RATE_HZ


@dataclass(frozen=True)
class Fusion:
    features: str = "concatenation"
    neighbours: int = 30
    passes: int = 10
    remove_mean: bool = False
    """As in the paper's Table I: subtract each recording's mean, and with it much of the voice."""
    margin: float | None = -2.5
    """How far, a row, somebody must beat the recording's own density. None names everybody."""

    name = "fusion"

    def __post_init__(self) -> None:
        if self.features not in FEATURES:
            raise OptionError(
                f"features must be one of {', '.join(FEATURES)}, not {self.features!r}"
            )

    def _voiced_rows(self, scene: Scene) -> tuple[Floats, Ints]:
        """The features of the voiced rows, and the frame that each lies in."""
        kinds = [self.features] if self.features in narrowband.KINDS else list(narrowband.KINDS)
        speech = scene.speech()

        def analyse(block: range) -> tuple[Floats, Ints]:
            wide = scene.track.read_frames(block.start, max(block.stop, block.start + 2))
            samples = resample_poly(wide, 1, _DECIMATION)
            power = narrowband.spectrum(samples)
            parts = [narrowband.KINDS[kind](power) for kind in kinds]
            rows = np.sum(parts, axis=0) if self.features == "sum" else np.hstack(parts)
            centres = (np.arange(len(rows)) * HOP_SAMPLES + WINDOW_SAMPLES // 2) * _DECIMATION
            frames = np.minimum(block.start + centres // FRAME_SAMPLES, block.stop - 1)
            kept = (track_pitch(samples) > 0) & speech[frames]
            return rows[kept].astype(np.float32), frames[kept]

        blocks = scene.spectrogram.map_blocks(analyse, share=0.95)
        rows, frames = map(np.concatenate, zip(*blocks, strict=True))
        return (rows - rows.mean(axis=0) if self.remove_mean and len(rows) else rows), frames

    def describe(self, clip: Scene) -> Floats:
        return self._voiced_rows(clip)[0]

    def follow(self, people: Sequence[Floats]) -> Callable[[Scene], Labels]:
        return partial(self._label, Histograms(people))

    def _label(self, people: Histograms, scene: Scene) -> Labels:
        rows, frames = self._voiced_rows(scene)
        if not len(rows):
            return Labels.silent(scene.frame_count)
        evidence = people.log_likelihoods(
            rows, np.concatenate([people.counts, people.count(rows)[None]])
        )
        evidence[:, -1] += -1e4 if self.margin is None else self.margin
        # Each pass decides a row with its neighbours, whose own decisions the last pass improved.
        for _ in range(self.passes):
            evidence = moving_mean(evidence, self.neighbours + 1)
        return Labels.of_steps(
            scene.speech(), frames, evidence.argmax(axis=1), softmax(evidence).max(axis=1)
        )
