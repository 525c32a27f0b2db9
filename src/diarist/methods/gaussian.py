"""The tracking paper: cut at cross-BIC peaks, then one Gaussian a speaker."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.ndimage import maximum_filter1d

from diarist.change.bic_clustering import BicClustering
from diarist.change.curve import distance_curve, pick_peaks
from diarist.change.gaussians import Gaussians, kl, kl2, segment_statistics, statistics, xbic
from diarist.cluster.kmeans import group_sums
from diarist.core.arrays import softmax
from diarist.core.units import Floats, Ints, Mask
from diarist.detect.scene import Scene
from diarist.features.cepstra import Mfcc
from diarist.features.spectrogram import ROWS_PER_FRAME
from diarist.methods.labels import Labels
from diarist.runtime.workers import stage

_STEP_ROWS = 10
_POOLING = BicClustering(
    lambda _, g: kl2(g[:, None], g[None]), sure_distance=6, penalty=1.2, max_rows=400
)


@dataclass(frozen=True)
class Gaussian:
    """Steps are 0.1 s. The fields after `margin` are our additions, which `paper` switches off."""

    mfcc: Mfcc = Mfcc(12, low_hz=60, high_hz=4000, with_energy=True)
    half_window_steps: int = 20
    change_threshold: float = 300
    min_segment_steps: int = 10
    margin: float = -2.1
    """The least log likelihood ratio a row, against the segment's own Gaussian, that names it."""
    full_covariance: bool = True
    """For the speakers' Gaussians; those of the sliding window are always diagonal."""
    loud_depth: float | None = 4
    """Use only speech within this many log units of the local peak, which a room changes least."""
    pool_segments: bool = True
    """Join the segments of one voice by BIC before naming them."""
    background_share: float = 0.6
    """How much of the same ratio for an average voice is taken off."""

    @property
    def name(self) -> str:
        return "gaussian-paper" if self == self.paper() else "gaussian"

    @classmethod
    def paper(cls) -> Gaussian:
        return cls(
            Mfcc(12, with_energy=True),
            change_threshold=1200,
            min_segment_steps=6,
            margin=-1.1,
            full_covariance=False,
            loud_depth=None,
            pool_segments=False,
            background_share=0,
        )

    def _rows(self, scene: Scene) -> tuple[Floats, Mask, Mask]:
        """The cepstra in use, which rows they are, and the frames that get a speaker."""
        rows = self.mfcc.of_track(scene.track)
        speech = scene.usable if self.loud_depth is None else scene.speech()
        used = np.repeat(speech, ROWS_PER_FRAME)
        if self.loud_depth is not None:
            used &= rows[:, -1] > maximum_filter1d(rows[:, -1], 101) - self.loud_depth
        return rows[used, :-1], used, speech

    def describe(self, clip: Scene) -> Floats:
        """Each row's cepstra beside the clip's mean."""
        rows = self._rows(clip)[0]
        return np.hstack([rows, np.broadcast_to(rows.sum(axis=0) / max(len(rows), 1), rows.shape)])

    def follow(self, people: Sequence[Floats]) -> Callable[[Scene], Labels]:
        def sums(described: Floats) -> Floats:
            rows, clip_means = np.hsplit(described, 2)
            if self.full_covariance:  # the clips' different rooms are not the voice's spread
                rows = rows - clip_means + rows.mean(axis=0)
            return statistics(rows, diagonal=not self.full_covariance)

        return partial(self._label, np.stack([sums(person) for person in people]))

    def _segment_edges(self, rows: Floats) -> Ints:
        steps = self.half_window_steps
        curve = distance_curve(rows, xbic, step_rows=_STEP_ROWS, window_steps=steps, diagonal=True)
        peaks = pick_peaks(curve, self.change_threshold, self.min_segment_steps)
        return np.array([0, *(peaks + steps) * _STEP_ROWS, len(rows)])

    def _label(self, people: Floats, scene: Scene) -> Labels:
        with stage(0.7):
            rows, used, speech = self._rows(scene)
        if not len(rows):
            return Labels.silent(scene.frame_count)
        with stage(0.1):
            edges = self._segment_edges(rows)
        sums = segment_statistics(rows, edges, diagonal=not self.full_covariance)
        groups: Ints = np.arange(len(sums))
        if self.pool_segments:
            groups = _POOLING.in_chunks(sums, np.zeros((len(sums), 0)), 120)
        voices = Gaussians.fitted(group_sums(sums, groups))

        shares = zip((people.sum(axis=0), sums.sum(axis=0)), (1000, 300), strict=True)
        average = np.sum([total * weight / total[0, 0, 0] for total, weight in shares], axis=0)
        margin = self.margin - self.background_share * kl(voices, Gaussians.fitted(average))
        scores = np.column_stack(
            [*(-kl(voices, Gaussians.fitted(person)) for person in people), margin]
        )
        group = np.repeat(groups, np.diff(edges))
        frames = np.flatnonzero(used) // ROWS_PER_FRAME
        return Labels.of_steps(
            speech, frames, scores.argmax(axis=1)[group], softmax(3 * scores).max(axis=1)[group]
        )
