"""The thesis's speech detection: short-term energy and spectral centroid above two thresholds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.ndimage import median_filter

from diarist.change.curve import pick_peaks
from diarist.cluster.kmeans import two_means_threshold
from diarist.core.arrays import fill_gaps, long_runs
from diarist.core.units import Floats, Mask
from diarist.detect.scene import Scene
from diarist.features.spectrogram import ROWS_PER_FRAME
from diarist.features.spectrum import band_centres_hz, undo_emphasis

_MODE_WEIGHT = 5


def histogram_threshold(values: Floats) -> float:
    """Giannakopoulos's rule: near the lower of the histogram's first two modes."""
    counts, edges = np.histogram(values, 30)
    modes = pick_peaks(np.concatenate([[0.0], counts]), counts.mean() / 4, 2) - 1
    if len(modes) < 2:
        return float(np.median(values))
    low, high = (edges[modes[:2]] + edges[modes[:2] + 1]) / 2
    return float((_MODE_WEIGHT * low + high) / (_MODE_WEIGHT + 1))


@dataclass(frozen=True)
class EnergyAndCentroid:
    smoothing_ms: int = 250
    thresholds: Literal["kmeans", "histogram"] = "kmeans"
    centroid: Literal["above", "away"] = "away"
    """As published, speech needs a centroid above its threshold. With "away", the centroid only
    settles borderline frames, by its distance from that of the recording's background."""
    min_pause_frames: int = 25

    def __call__(self, scene: Scene) -> Mask:
        def measure(block: range) -> Floats:
            power = undo_emphasis(scene.spectrogram.read(block.start, block.stop))
            total = power.sum(axis=1) + 1e-30
            return np.stack([np.log(total), np.log(power @ band_centres_hz() / total + 1)])

        width = max(1, self.smoothing_ms // 10) | 1
        rows = np.hstack(scene.spectrogram.map_blocks(measure, share=1))
        energy, centroid = (
            median_filter(row, width, mode="nearest")[::ROWS_PER_FRAME] for row in rows
        )
        judged = scene.usable & ~scene.dead
        if judged.sum() < 2 or np.ptp(energy[judged]) < 1:
            return np.zeros(scene.frame_count, bool)
        threshold = two_means_threshold if self.thresholds == "kmeans" else histogram_threshold
        level = threshold(energy[judged])
        if self.centroid == "above":
            speech = (energy > level) & (centroid > threshold(centroid[judged]))
        else:
            floor = np.percentile(energy[judged], 3)
            quiet = centroid[judged & (energy <= np.percentile(energy[judged], 8))]
            unlike = abs(centroid - np.median(quiet)) > 2 * quiet.std()
            speech = energy > floor + np.where(unlike, 0.5, 0.8) * (level - floor)
        return long_runs(fill_gaps(speech, self.min_pause_frames) & scene.usable, 5)
