"""The thesis's change detection: BIC peaks, less those across which KL2 finds little."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from diarist.change.curve import distance_curve, pick_peaks
from diarist.change.gaussians import Gaussians, bic, kl2, segment_statistics
from diarist.core.units import Floats, Ints, Mask
from diarist.detect.scene import Scene
from diarist.features.cepstra import BANDS, Mfcc, deltas
from diarist.runtime.workers import stage

_STEP_ROWS = 10


@dataclass(frozen=True)
class BicSegmenter:
    band: str = "full"
    """"full" is 12 MFCCs; a sub-band is its three cepstra and energy, with their deltas."""
    penalty: float = 1.0
    window_steps: int = 15
    min_kl2: float = 0.8
    """For each dimension. 0 keeps every peak."""

    def features(self, scene: Scene) -> Floats:
        if self.band == "full":
            return Mfcc().of_track(scene.track)
        rows = replace(BANDS[self.band], with_energy=True).of_track(scene.track)
        return np.hstack([rows, deltas(rows)])

    def __call__(self, scene: Scene, used: Mask) -> Ints:
        with stage(0.7):
            rows = self.features(scene)[used]
        rows -= rows.mean(axis=0)
        rows /= rows.std(axis=0) + 1e-6
        distance = partial(bic, penalty=self.penalty)
        with stage(0.3):
            curve = distance_curve(
                rows, distance, step_rows=_STEP_ROWS, window_steps=self.window_steps
            )
        changes = (pick_peaks(curve, 0, self.window_steps // 2) + self.window_steps) * _STEP_ROWS
        sums = segment_statistics(rows, [0, *changes, len(rows)], diagonal=False)
        apart = kl2(Gaussians.fitted(sums[:-1]), Gaussians.fitted(sums[1:]))
        return changes[apart >= self.min_kl2 * rows.shape[1]]
