"""From pieces of speech to speakers, with the settings that suit each voice model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from diarist.cluster.agglomerative import UNASSIGNED, average_linkage, compact
from diarist.cluster.cooccurrence import Cooccurrence
from diarist.cluster.groups import Groups, reliability
from diarist.cluster.speakers import Calibration, EmbeddingSpace, Evidence, cluster_speakers
from diarist.core.options import Count
from diarist.core.units import Floats, Ints
from diarist.speakers.frames import is_narrowband
from diarist.speakers.segments import SpeechSegment, builtin_embeddings, seconds_of

WITH_NETWORK = Calibration(
    threshold=0.665,
    narrowband=0.125,
    last_pair=0.17,
    disagreement=0.32,
    sure_gain=0.0,
    brevity_seconds=0.24,
    continuity=0.31,
)
BUILTIN_ALONE = Calibration(
    threshold=0.58,
    narrowband=0.11,
    last_pair=0.22,
    disagreement=0.55,
    sure_gain=0.12,
    brevity_seconds=0.33,
    continuity=0.3,
)
_FIRST_GROUP_SIMILARITY = 0.55
_MIN_FOUNDING_SECONDS = 0.6
_MAX_RUN_ON_FRAMES = 3


@dataclass(frozen=True)
class Embedded:
    pieces: Sequence[SpeechSegment]
    embeddings: Floats | None = None
    """By the downloaded voice model, with zeros for the pieces that it did not hear."""

    @property
    def sure_seconds(self) -> Floats:
        return seconds_of(self.pieces) * [piece.aloneness for piece in self.pieces]

    @property
    def narrowband(self) -> bool:
        return is_narrowband(np.mean([piece.mean for piece in self.pieces], axis=0))

    @cached_property
    def views(self) -> list[EmbeddingSpace]:
        """The best model's first."""
        weights = reliability(seconds_of(self.pieces))
        builtin = Groups.of_each(builtin_embeddings(self.pieces), weights)
        if self.embeddings is None:
            return [EmbeddingSpace(builtin, 1, 1)]
        network = Groups.of_each(self.embeddings, weights * self.embeddings.any(axis=1))
        return [
            EmbeddingSpace(network, joining_share=0.85, moving_share=0.65),
            EmbeddingSpace(builtin, joining_share=0.15, moving_share=0.35),
        ]

    def first_groups(self) -> Ints:
        """Small, pure groups. The shortest pieces are too unreliable to found one."""
        vectors, seconds = builtin_embeddings(self.pieces), self.sure_seconds
        if self.embeddings is not None:
            vectors = np.hstack([0.8 * self.embeddings, 0.6 * vectors])
        vectors /= np.sqrt(reliability(seconds_of(self.pieces)))[:, None]
        founders = seconds >= min(_MIN_FOUNDING_SECONDS, seconds.max())
        groups = np.full(len(seconds), UNASSIGNED)
        groups[founders] = average_linkage(vectors[founders], _FIRST_GROUP_SIMILARITY)
        return groups

    def regrouped(self, groups: Ints) -> Ints:
        """The groups that the downloaded model heard whole are formed again, with its opinion."""
        assert self.embeddings is not None
        sampled = groups[~self.embeddings.any(axis=1)]
        if not len(whole := np.flatnonzero((groups >= 0) & ~np.isin(groups, sampled))):
            return groups
        fresh = Embedded(
            [self.pieces[int(i)] for i in whole], self.embeddings[whole]
        ).first_groups()
        regrouped = groups.copy()
        regrouped[whole] = fresh + groups.max() + 1
        return compact(regrouped)

    def speakers(
        self,
        groups: Ints,
        count: Count,
        votes: Cooccurrence = Cooccurrence.of_windows([]),
        **changes: float,
    ) -> Ints:
        """`changes` are to the calibration."""
        starts, ends = (np.array([piece.frames[edge] for piece in self.pieces]) for edge in (0, -1))
        evidence = Evidence(
            self.views,
            self.sure_seconds,
            np.array([piece.aloneness for piece in self.pieces]),
            runs_on=np.append(False, starts[1:] - ends[:-1] <= _MAX_RUN_ON_FRAMES),
            votes=votes,
            narrowband=self.narrowband,
        )
        calibration = BUILTIN_ALONE if self.embeddings is None else WITH_NETWORK
        return cluster_speakers(groups, evidence, replace(calibration, **changes), count)
