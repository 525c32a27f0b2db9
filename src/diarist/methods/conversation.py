"""The thesis's system for spontaneous conversation. Nothing is downloaded.

Speech detection, overlap detection, BIC change detection with KL2 against false alarms, then
agglomerative clustering of MAP supervectors that BIC stops.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from inspect import isfunction

import numpy as np

from diarist.core.arrays import nearest_known
from diarist.core.options import Count
from diarist.core.units import Floats, Ints, Mask
from diarist.detect.bic_segmentation import BicSegmenter
from diarist.detect.centroid import EnergyAndCentroid
from diarist.detect.overlap import belief_overlap
from diarist.detect.scene import Scene
from diarist.features.spectrogram import ROWS_PER_FRAME
from diarist.methods.labels import NOBODY, Labels
from diarist.models.library import Library
from diarist.runtime.workers import stage
from diarist.speakers.supervectors import SupervectorClusterer


@dataclass(frozen=True, repr=False)
class Conversation:
    """Each stage is a function that can be swapped, and the first two can be None."""

    speech: Callable[[Scene], Mask] | None = EnergyAndCentroid()
    overlap: Callable[[Scene, Mask], Mask] | None = None
    """From the speech, the frames in which two people speak. The thesis's is `belief_overlap`,
    whose false alarms cost more than it finds."""
    changes: Callable[[Scene, Mask], Ints] = BicSegmenter()
    """From a mask of the 10 ms rows in use, where among those rows each new segment starts."""
    cluster: Callable[[Scene, Mask, Ints, Count], tuple[Ints, Floats]] = SupervectorClusterer()
    """From the same mask and the segments' edges, each segment's speaker and a confidence."""

    default_speakers = None

    @property
    def name(self) -> str:
        return "conversation-thesis" if self == self.thesis() else "conversation"

    def __repr__(self) -> str:
        stages = (
            f"{field.name}={_stable_repr(getattr(self, field.name))}" for field in fields(self)
        )
        return f"{type(self).__qualname__}({', '.join(stages)})"

    @classmethod
    def thesis(cls) -> Conversation:
        """Every choice as published, also where it measures worse."""
        return cls(EnergyAndCentroid(centroid="above"), belief_overlap, BicSegmenter("2.5-3.5"))

    def models(self, library: Library) -> tuple[str, ...]:
        return ()

    def __call__(self, scene: Scene, count: Count, library: Library) -> Labels:
        with stage(0.08):
            speech = self.speech(scene) & scene.usable if self.speech else scene.usable
        with stage(overlap_share := 0.3 if self.overlap else 0):
            overlap = self.overlap(scene, speech) if self.overlap else np.zeros_like(speech)
        if not (used := np.repeat(speech & ~overlap, ROWS_PER_FRAME)).any():
            return Labels.silent(scene.frame_count)
        with stage(0.35 * (0.92 - overlap_share)):
            edges = np.array([0, *self.changes(scene, used), used.sum()])
        with stage(0.65 * (0.92 - overlap_share)):
            speakers, confidence = self.cluster(scene, used, edges, count)

        segment = np.repeat(np.arange(len(speakers)), np.diff(edges))[::ROWS_PER_FRAME]
        main = Labels.of_steps(
            speech, np.flatnonzero(used[::ROWS_PER_FRAME]), speakers[segment], confidence[segment]
        )
        second = np.where(overlap, _nearest_other(main.speakers[0]), NOBODY)
        return Labels(
            np.vstack([main.speakers, second]), np.vstack([main.confidence, main.confidence / 2])
        )


def _stable_repr(step: object) -> str:
    """A function that can be imported is known by its name. Any other keeps its address."""
    if isfunction(step) and "<" not in step.__qualname__:
        return f"{step.__module__}.{step.__qualname__}"
    return repr(step)


def _nearest_other(speakers: Ints) -> Ints:
    """For each frame, whoever is on the far side of the nearest change of speaker."""
    spoken = np.flatnonzero(speakers != NOBODY)
    if not len(changes := np.flatnonzero(np.diff(speakers[spoken]))):
        return np.full(len(speakers), NOBODY)
    sides = spoken[changes], spoken[changes + 1]
    before, after = (nearest_known(speakers[side], sides[0], len(speakers)) for side in sides)
    return np.where(before == speakers, after, before)
