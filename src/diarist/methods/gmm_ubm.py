"""The thesis's speaker recognition: means adapted from a background model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from diarist.cluster.viterbi import viterbi
from diarist.core.arrays import moving_mean, softmax
from diarist.core.errors import OptionError
from diarist.core.units import Floats
from diarist.detect.scene import Scene
from diarist.features.cepstra import BANDS
from diarist.features.spectrogram import ROWS_PER_FRAME
from diarist.methods.labels import Labels
from diarist.runtime.workers import parallel_map, stage
from diarist.speakers.gmm import Mixture, background_model

_STEP_FRAMES = 5


@dataclass(frozen=True)
class GmmUbm:
    band: str = "full"
    margin: float = 0.25
    """The least log likelihood ratio a row, against the background, that names somebody."""
    switch_cost: float = 10.0

    name = "gmm-ubm"

    def __post_init__(self) -> None:
        if self.band not in BANDS:
            raise OptionError(f"the band must be one of {', '.join(BANDS)}, not {self.band!r}")

    def describe(self, clip: Scene) -> Floats:
        return BANDS[self.band].of_track(clip.track)[np.repeat(clip.speech(), ROWS_PER_FRAME)]

    def follow(self, people: Sequence[Floats]) -> Callable[[Scene], Labels]:
        background = background_model(self.band)
        return partial(
            self._label, [background.adapted(background.statistics(rows)) for rows in people]
        )

    def _label(self, people: list[Mixture], scene: Scene) -> Labels:
        with stage(0.5):
            rows = self.describe(scene)[::ROWS_PER_FRAME]
        if not len(rows):
            return Labels.silent(scene.frame_count)
        steps = np.arange(0, len(rows), _STEP_FRAMES)
        *known, anybody = parallel_map(
            lambda mixture: np.add.reduceat(mixture.log_likelihoods(rows), steps) / _STEP_FRAMES,
            [*people, background_model(self.band)],
            share=0.45,
        )
        ratios = np.column_stack([*known, anybody + self.margin]) - anybody[:, None]
        path = viterbi(-ratios, self.switch_cost)
        confidence = softmax(3 * moving_mean(ratios, 15))[np.arange(len(path)), path]
        speech = scene.speech()
        middles = np.flatnonzero(speech)[steps] + _STEP_FRAMES // 2
        return Labels.of_steps(speech, middles, path, confidence)
