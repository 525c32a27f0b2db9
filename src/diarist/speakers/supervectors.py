"""The thesis's clustering: MAP supervectors say which groups are nearest, and BIC when to stop."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from diarist.change.bic_clustering import BicClustering
from diarist.change.gaussians import Gaussians, segment_statistics
from diarist.cluster.kmeans import group_sums
from diarist.core.arrays import softmax, unit
from diarist.core.options import Count
from diarist.core.units import Floats, Ints, Mask
from diarist.detect.scene import Scene
from diarist.features.cepstra import BANDS
from diarist.runtime.workers import parallel_map, stage
from diarist.speakers.gmm import background_model

_PCA_SAMPLE = 600
_CHUNK_SEGMENTS = 300
_SURE_DISTANCE = 0.4


@dataclass(frozen=True)
class SupervectorClusterer:
    components: int = 20
    penalty: float = 3.0
    max_rows: int = 3000

    def __call__(self, scene: Scene, used: Mask, edges: Ints, count: Count) -> tuple[Ints, Floats]:
        with stage(0.35):
            rows = BANDS["full"].of_track(scene.track)[used]
        segments = [rows[a:b] for a, b in pairwise(edges)]
        with stage(0.5):
            vectors = self._reduced_supervectors(segments)
        sums = segment_statistics(rows, edges, diagonal=False)

        clustering = BicClustering(_cosine_distances, _SURE_DISTANCE, self.penalty, self.max_rows)
        labels = clustering.join(
            clustering.in_chunks(sums, vectors, _CHUNK_SEGMENTS, count.least), sums, vectors, count
        )
        fit = unit(vectors) @ unit(group_sums(vectors, labels)).T
        return labels, softmax(6 * fit)[np.arange(len(labels)), labels]

    def _reduced_supervectors(self, segments: list[Floats]) -> Floats:
        background = background_model("full")

        def supervector(rows: Floats) -> Floats:
            return unit(background.supervectors(background.statistics(rows))).astype(np.float32)

        stride = len(segments) // _PCA_SAMPLE + 1
        share = 1 if stride == 1 else 1 / (stride + 1)
        sample = np.stack(parallel_map(supervector, segments[::stride], share=share))
        # Half of the mean stays in, or the segments of a single voice would point apart.
        centre = sample.mean(axis=0) / 2
        mixtures = np.linalg.eigh((sample - centre) @ (sample - centre).T)[1][:, -self.components :]
        axes = unit(mixtures.T @ (sample - centre))
        if len(sample) == len(segments):
            return (sample - centre) @ axes.T
        return np.stack(
            parallel_map(
                lambda rows: axes @ (supervector(rows) - centre), segments, share=1 - share
            )
        )


def _cosine_distances(vectors: Floats, gaussians: Gaussians) -> Floats:
    return 1 - unit(vectors) @ unit(vectors).T
