"""Speech and overlap from the waveform alone, with thresholds that adapt to the recording."""

from __future__ import annotations

import numpy as np

from diarist.cluster.kmeans import two_means_threshold
from diarist.core.arrays import fill_gaps, long_runs, moving_mean
from diarist.core.units import FRAME_SAMPLES, Floats, Mask
from diarist.detect.scene import Scene

_OVERLAP_WINDOW_FRAMES = 10
_OVERLAP_SHARE = 0.03


def _frames(scene: Scene, block: range) -> Floats:
    frames = scene.track.read_frames(block.start, block.stop).reshape(-1, FRAME_SAMPLES)
    return frames - frames.mean(axis=1, keepdims=True)


def frame_levels_db(scene: Scene) -> Floats:
    powers = scene.spectrogram.map_blocks(
        lambda block: np.square(_frames(scene, block)).mean(axis=1)
    )
    return 10 * np.log10(np.concatenate(powers) + 1e-14)


def speech_by_energy(scene: Scene) -> Mask:
    """Frames above the midpoint of the quiet and the loud ones."""
    levels = frame_levels_db(scene)
    judged = scene.usable & ~scene.dead if "zeros" in scene.removed else scene.usable
    if judged.sum() < 2 or np.ptp(moving_mean(levels[judged], 5)) < 6:
        return np.zeros(scene.frame_count, bool)
    loud = levels > two_means_threshold(levels[judged])
    return long_runs(fill_gaps(loud, 10) & scene.usable, 5)


def overlap_by_entropy(scene: Scene, speech: Mask) -> Mask:
    """The speech whose samples have the most entropy: a sum of voices is louder and less peaked."""

    def entropies(block: range) -> Floats:
        # Up to a constant, the entropy of the Laplace density that fits the samples.
        return np.log(abs(_frames(scene, block)).mean(axis=1) + 1e-9)

    entropy = moving_mean(
        np.concatenate(scene.spectrogram.map_blocks(entropies)), _OVERLAP_WINDOW_FRAMES
    )
    high = entropy > np.quantile(entropy[speech], 1 - _OVERLAP_SHARE)
    return long_runs(speech & high, _OVERLAP_WINDOW_FRAMES // 2)
