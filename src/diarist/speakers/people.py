"""Named voices, and which of them another voice matches."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from diarist.cluster.groups import Groups
from diarist.cluster.matching import best_pairs
from diarist.core.units import Floats
from diarist.models.library import Voice
from diarist.models.specs import MatchThreshold

LINK_CAUTION = 0.03
"""Recordings of one series share a room or a line, which makes strangers more alike."""


def match_threshold(voice: Voice) -> MatchThreshold:
    return voice.spec.match_threshold


class People:
    """Named voices to compare others with."""

    def __init__(self, rows: Mapping[str, Floats], threshold: MatchThreshold) -> None:
        self.rows = {name: np.atleast_2d(own).sum(axis=0) for name, own in rows.items()}
        self._threshold = threshold

    def match(
        self, voices: Mapping[str, Floats], *, one_each: bool
    ) -> dict[str, tuple[str, float]]:
        """For each voice that is somebody's, the name and the similarity."""
        if not voices or not self.rows:
            return {}
        found, known = (Groups(np.stack(list(rows.values()))) for rows in (voices, self.rows))
        similarity = found.similarity(known)
        margin = similarity - self._threshold.among(len(self.rows))
        if one_each:
            pairs = zip(*best_pairs(np.where(margin > 0, margin**2, 0)), strict=True)
        else:
            pairs = zip(
                *np.nonzero((margin > 0) & (margin == margin.max(axis=1, keepdims=True))),
                strict=True,
            )
        labels, names = list(voices), list(self.rows)
        return {
            labels[i]: (names[j], round(min(1.0, float(similarity[i, j])), 3)) for i, j in pairs
        }
