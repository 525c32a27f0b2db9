"""Named voices, and which of them another voice matches."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from diarist.cluster.groups import Groups
from diarist.cluster.matching import best_pairs
from diarist.core.units import Floats
from diarist.models.library import Voice

LINK_CAUTION = 0.03
"""Recordings of one series share a room or a line, which makes strangers more alike."""


@dataclass(frozen=True)
class Threshold:
    """The similarity that makes a match. The best of many strangers scores higher."""

    among_few: float
    for_each_tenfold: float

    def raised(self, by: float) -> Threshold:
        return Threshold(self.among_few + by, self.for_each_tenfold)

    def among(self, people: int) -> float:
        return self.among_few + self.for_each_tenfold * float(np.log10(max(people, 5) / 5))


def match_threshold(voice: Voice) -> Threshold:
    return Threshold(0.62, 0.035) if voice.network else Threshold(0.66, 0.07)


class People:
    """Named voices to compare others with."""

    def __init__(self, rows: Mapping[str, Floats], threshold: Threshold) -> None:
        self.rows = {name: np.atleast_2d(own).sum(axis=0) for name, own in rows.items()}
        self._threshold = threshold

    def match(
        self, voices: Mapping[str, Floats], *, one_each: bool
    ) -> dict[str, tuple[str, float]]:
        """For each voice that is somebody's, the name and the similarity."""
        if not voices or not self.rows:
            return {}
        heard, known = (Groups(np.stack(list(rows.values()))) for rows in (voices, self.rows))
        similarity = heard.similarity(known)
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
