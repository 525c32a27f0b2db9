"""Speakers who were found twice: on two sides of a recording, or as two on one side."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from diarist.cluster.groups import Groups
from diarist.core.arrays import moving_mean, unit
from diarist.core.units import FRAME_RATE_HZ, Floats, Mask
from diarist.detect.scene import Scene
from diarist.methods.labels import Labels

_MAX_LAG_FRAMES = 26
_ONE_SOUND = 0.55  # a voice and its reverberation correlate above 0.7
_BY_CHANCE = 7.5  # over the root of the frames, about the most that two people reached
_ONE_VOICE = 0.88  # on composed calls, the most alike of two people reached 0.85
_ONE_VOICE_ON_A_SIDE = 0.8  # where one person is far more usual than two
_FOR_TALKING_AT_ONCE = 0.4  # echo and background voices pass for overlap


@dataclass(frozen=True, eq=False)
class _Found:
    side: int
    speaker: int
    company: int
    """How many speakers its side has."""
    talking: Mask
    levels_db: Floats
    voice: Floats | None


def duplicates(sides: list[tuple[Scene, Labels]]) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """The pairs of (side, speaker) that are one person, the surest first."""
    found = [
        _Found(
            side,
            speaker,
            len(labels.present),
            (labels.speakers == speaker).any(axis=0) & scene.usable,
            scene.peak_levels_db,
            labels.voices.rows[speaker] if labels.voices else None,
        )
        for side, (scene, labels) in enumerate(sides)
        for speaker in labels.present
    ]
    if len({one.side for one in found}) < 2:
        return []
    margins = {
        ((a.side, a.speaker), (b.side, b.speaker)): _margin(a, b) for a, b in combinations(found, 2)
    }
    return sorted((pair for pair in margins if margins[pair] > 0), key=lambda pair: -margins[pair])


def _margin(a: _Found, b: _Found) -> float:
    """Above 0 if they are one person."""
    together = a.talking & b.talking
    share = float(together.sum() / max(1, min(a.talking.sum(), b.talking.sum())))
    similarity = _similarity(a, b)
    if a.side == b.side:
        alike = similarity + _FOR_TALKING_AT_ONCE * share
        return alike - _ONE_VOICE_ON_A_SIDE if a.company == 2 else 0
    if share > 0.5:
        rhythm = _shared_rhythm(a.levels_db, b.levels_db, together)
        if rhythm > max(_ONE_SOUND, _BY_CHANCE / np.sqrt(together.sum())):
            return rhythm
    # Two sides with one voice each are two people, even twins.
    return similarity - _ONE_VOICE if a.company + b.company > 2 else 0


def _similarity(a: _Found, b: _Found) -> float:
    if a.voice is None or b.voice is None:
        return 0
    voices = Groups(np.stack([a.voice, b.voice]))
    return float(voices.similarity(voices)[0, 1])


def _shared_rhythm(ours_db: Floats, theirs_db: Floats, during: Mask) -> float:
    """How well the syllables of two tracks correlate, at the best lag."""
    frames = np.flatnonzero(during)[: 60 * FRAME_RATE_HZ]
    lags = np.arange(-_MAX_LAG_FRAMES, _MAX_LAG_FRAMES + 1)[:, None]

    def syllables(db: Floats, at: np.ndarray) -> Floats:
        db = np.maximum(db, np.median(db[frames]) - 20)  # pauses are shared by any two
        rises = (db - moving_mean(db, FRAME_RATE_HZ // 2)).take(at, mode="clip")
        return unit(rises - rises.mean(axis=-1, keepdims=True))

    return float((syllables(theirs_db, frames + lags) @ syllables(ours_db, frames)).max())
