"""The embeddings of a recording's segments, by the built-in model and by a network."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from diarist.cluster.agglomerative import UNASSIGNED, average_linkage, compact
from diarist.cluster.groups import Groups, reliability
from diarist.cluster.speakers import EmbeddingSpace
from diarist.core.units import Floats, Ints
from diarist.models.specs import BUILTIN, Calibration
from diarist.speakers.frames import is_narrowband
from diarist.speakers.segments import SpeechSegment, builtin_embeddings, seconds_of

_INITIAL_SIMILARITY = 0.55
_MIN_SEED_SECONDS = 0.6


@dataclass(frozen=True)
class SegmentEmbeddings:
    segments: Sequence[SpeechSegment]
    by_network: Floats | None = None
    """With zeros for the segments that it did not embed. Each segment holds its built-in one."""
    calibration: Calibration = BUILTIN.calibration
    """The network's, if there is one."""

    def recalibrated(self, **changes: float) -> SegmentEmbeddings:
        return replace(self, calibration=replace(self.calibration, **changes))

    @property
    def pure_seconds(self) -> Floats:
        return seconds_of(self.segments) * [segment.purity for segment in self.segments]

    @property
    def narrowband(self) -> bool:
        return is_narrowband(np.mean([segment.mean for segment in self.segments], axis=0))

    @cached_property
    def spaces(self) -> list[EmbeddingSpace]:
        """The best model's first."""
        weights = reliability(seconds_of(self.segments))
        builtin = Groups.of_each(builtin_embeddings(self.segments), weights)
        if self.by_network is None:
            return [EmbeddingSpace(builtin, 1, 1)]
        network = Groups.of_each(self.by_network, weights * self.by_network.any(axis=1))
        return [
            EmbeddingSpace(network, merge_weight=0.85, assignment_weight=0.65),
            EmbeddingSpace(builtin, merge_weight=0.15, assignment_weight=0.35),
        ]

    @property
    def statistics(self) -> Groups:
        """By the best model, a row for each segment."""
        return self.spaces[0].segments

    def initial_clusters(self) -> Ints:
        """Small and pure. The shortest segments are too unreliable to seed one."""
        vectors, seconds = builtin_embeddings(self.segments), self.pure_seconds
        if self.by_network is not None:
            vectors = np.hstack([0.8 * self.by_network, 0.6 * vectors])
        vectors /= np.sqrt(reliability(seconds_of(self.segments)))[:, None]
        seeds = seconds >= min(_MIN_SEED_SECONDS, seconds.max())
        clusters = np.full(len(seconds), UNASSIGNED)
        clusters[seeds] = average_linkage(vectors[seeds], _INITIAL_SIMILARITY)
        return clusters

    def reclustered(self, clusters: Ints) -> Ints:
        """The clusters that the network embedded whole are formed again, with its embeddings."""
        assert self.by_network is not None
        sampled = clusters[~self.by_network.any(axis=1)]
        if not len(whole := np.flatnonzero((clusters >= 0) & ~np.isin(clusters, sampled))):
            return clusters
        part = SegmentEmbeddings([self.segments[int(i)] for i in whole], self.by_network[whole])
        reclustered = clusters.copy()
        reclustered[whole] = part.initial_clusters() + clusters.max() + 1
        return compact(reclustered)
