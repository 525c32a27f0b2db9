"""The thesis's overlap detection: a deep belief network's features into a least-squares SVM."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from diarist.cluster.kmeans import squared_distances
from diarist.core.arrays import moving_mean, sigmoid
from diarist.core.units import FRAME_SAMPLES, Floats, Mask
from diarist.detect.scene import Scene
from diarist.features.cepstra import dct_basis
from diarist.features.spectrogram import ROWS_PER_FRAME
from diarist.features.spectrum import FBANK_BANDS, power_spectrum, split_frames
from diarist.models.hub import WEIGHTS
from diarist.runtime.workers import parallel_map

SLICE_FRAMES = 5
_CONTEXT_SLICES = np.arange(-2, 3)
_DEPTH = 14  # how far below the speech level a band is still seen, in natural-log units


def _mel_power(scene: Scene, block: range, bands: int) -> Floats:
    power = np.exp(scene.spectrogram.read(block.start, block.stop))
    return power.reshape(-1, ROWS_PER_FRAME, bands, FBANK_BANDS // bands).mean(axis=(1, 3))


def _linear_power(scene: Scene, block: range) -> Floats:
    frames = split_frames(
        scene.track.read_frames(block.start, block.stop), FRAME_SAMPLES, FRAME_SAMPLES
    )
    power = power_spectrum(frames, np.hamming(FRAME_SAMPLES), 512)[:, 1:]
    return power.reshape(len(power), 64, -1).mean(axis=2)


_POWERS: dict[str, Callable[[Scene, range], Floats]] = {
    "mel": lambda scene, block: _mel_power(scene, block, 40),
    "mfcc": lambda scene, block: _mel_power(scene, block, 40),
    "spectrum": _linear_power,
    "subband": lambda scene, block: _mel_power(scene, block, 8),
}
FEATURES = tuple(_POWERS)


def slices(scene: Scene, speech: Mask, feature: str) -> Floats:
    """A row every 100 ms, relative to the mean of the recording's speech."""

    def of_block(block: range) -> Floats:
        logs = np.log(_POWERS[feature](scene, block) + 1e-30)
        return moving_mean(logs, SLICE_FRAMES)[SLICE_FRAMES // 2 :: SLICE_FRAMES]

    rows = np.concatenate(scene.spectrogram.map_blocks(of_block))
    spoken = speech[SLICE_FRAMES // 2 :: SLICE_FRAMES]
    if not spoken.any():
        return np.zeros_like(rows)
    rows = np.maximum(rows, rows[spoken].mean(axis=0).max() - _DEPTH)
    rows = (rows - rows[spoken].mean(axis=0)) / (rows[spoken].std(axis=0) + 1e-3)
    return rows @ dct_basis(rows.shape[1], 0, 13) / 2 if feature == "mfcc" else rows


def in_context(rows: Floats, centres: range) -> Floats:
    """Half a second of slices around each centre, as one vector."""
    indices = np.clip(np.add.outer(centres, _CONTEXT_SLICES), 0, len(rows) - 1)
    return rows[indices].reshape(len(centres), -1)


def belief_features(layers: tuple[tuple[Floats, Floats], ...], inputs: Floats) -> Floats:
    for weights, bias in layers:
        inputs = sigmoid(inputs @ weights + bias)
    return inputs


def rbf_kernel(a: Floats, b: Floats, width: float) -> Floats:
    return np.exp(squared_distances(a, b) / np.float32(-width))


@dataclass(frozen=True)
class BeliefSvm:
    feature: str
    layers: tuple[tuple[Floats, Floats], ...]
    examples: Floats
    """A least-squares SVM keeps every training input; these are smaller than their features."""
    coefficients: Floats
    bias: float
    kernel_width: float
    threshold: float
    """Above this score, overlap is likelier than not."""

    @cached_property
    def _support(self) -> Floats:
        return belief_features(self.layers, self.examples)

    def score(self, inputs: Floats) -> Floats:
        kernel = rbf_kernel(belief_features(self.layers, inputs), self._support, self.kernel_width)
        return kernel @ self.coefficients + self.bias

    def scores(self, scene: Scene, speech: Mask) -> Floats:
        """One for each frame; higher is more like overlap."""
        rows = slices(scene, speech, self.feature)
        blocks = [range(first, min(first + 300, len(rows))) for first in range(0, len(rows), 300)]
        found = np.concatenate(
            [np.zeros(0), *parallel_map(lambda b: self.score(in_context(rows, b)), blocks, share=1)]
        )
        by_frame = np.repeat(np.append(moving_mean(found, 5), -1), SLICE_FRAMES)
        return by_frame[: scene.frame_count]

    def __call__(self, scene: Scene, speech: Mask) -> Mask:
        return speech & (self.scores(scene, speech) > self.threshold)


@cache
def shipped_detector() -> BeliefSvm:
    with np.load(WEIGHTS / "overlap.npz") as file:
        arrays = {name: file[name].astype(np.float32) for name in file}
    layers = tuple((arrays[f"weights{i}"], arrays[f"bias{i}"]) for i in range(3))
    return BeliefSvm(
        "mel", layers, arrays["examples"], arrays["coefficients"], *arrays["scalars"].tolist()
    )


def belief_overlap(scene: Scene, speech: Mask) -> Mask:
    return shipped_detector()(scene, speech)
