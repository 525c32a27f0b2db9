"""Tell one recording's own speakers apart frame by frame, by linear discriminant analysis."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from diarist.cluster.kmeans import group_sums
from diarist.core.units import Floats, Ints
from diarist.speakers.segments import SpeechSegment

_SHRINKAGE = 0.5
_PRIOR_SAMPLES = 60


class Lda:
    """The spread within a speaker is taken over 0.3 s means, which is the scale of a decision."""

    def __init__(self, segments: Sequence[SpeechSegment], speakers: Ints) -> None:
        lengths = np.array([len(segment.frames) for segment in segments], np.float32)
        self.frames_each: Floats = group_sums(lengths, speakers)
        sums = np.stack([segment.mean for segment in segments]) * lengths[:, None]
        means = group_sums(sums, speakers) / self.frames_each[:, None]
        self.means: Floats = means

        sample = list(zip(segments, speakers, strict=True))[:: len(segments) // 4000 + 1]
        residuals = np.concatenate(
            [segment.local_means - means[speaker] for segment, speaker in sample], dtype=np.float32
        )
        scatter = (residuals.T @ residuals).astype(float) / len(residuals)
        shrinkage = _SHRINKAGE + (1 - _SHRINKAGE) * _PRIOR_SAMPLES / (
            _PRIOR_SAMPLES + len(residuals)
        )
        scatter = (1 - shrinkage) * scatter + shrinkage * np.diag(scatter.diagonal() + 1e-3)

        centre = means.mean(axis=0)
        weights = np.linalg.solve(scatter, (means - centre).T)
        self._weights = weights.astype(np.float32)
        self._offsets = (-np.einsum("kd,dk->k", (means + centre) / 2, weights)).astype(np.float32)

    def distortions(self, features: Floats) -> Floats:
        """[frame, speaker]: how much less likely each speaker is than the frame's best, in logs."""
        scores = features @ self._weights + self._offsets
        return scores.max(axis=1, keepdims=True) - scores
