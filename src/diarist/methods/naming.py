"""Compare the speakers of a recording with known people, or with those of other recordings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from diarist.arrays import takeovers
from diarist.cluster.groups import Groups, reliability
from diarist.cluster.matching import best_pairs
from diarist.detect.scene import Scene
from diarist.methods.labels import NOBODY, Labels
from diarist.models.library import Voice
from diarist.units import Floats
from diarist.voices.frames import VoiceFrames
from diarist.voices.pieces import builtin_embeddings, find_pieces, network_embeddings, seconds_of

_MAX_PIECES_EACH = 60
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


def speaker_voices(scene: Scene, labels: Labels, voice: Voice) -> Groups | None:
    """One group for each speaker index, or None if nobody said enough."""
    if labels.voices:
        return labels.voices
    main = labels.speakers[0]
    alone = (main != NOBODY) & (labels.speakers[1:] == NOBODY).all(axis=0)
    changes = np.zeros(len(main), bool)
    changes[takeovers(np.where(alone, main, NOBODY))] = True
    pieces = find_pieces(alone.astype(float), changes, VoiceFrames(scene.spectrogram), scene.job)
    own = (
        [piece for piece in pieces if main[piece.frames[0]] == speaker]
        for speaker in labels.present
    )
    if not (
        pieces := [piece for group in own for piece in group[:: len(group) // _MAX_PIECES_EACH + 1]]
    ):
        return None
    if voice.network:
        embeddings = network_embeddings(pieces, scene.spectrogram, voice.network, scene.job)
    else:
        embeddings = builtin_embeddings(pieces)
    speakers = main[[piece.frames[0] for piece in pieces]]
    return Groups.of_each(embeddings, reliability(seconds_of(pieces))).merged(
        speakers, main.max() + 1
    )


def describe_clip(clip: Scene, voice: Voice) -> Floats:
    """One row of `Groups` for a clip of one person, or none if it has no speech."""
    voices = speaker_voices(clip, Labels.single(np.where(clip.speech(), 0, NOBODY), 1), voice)
    return voices.rows if voices else np.zeros((0, 0))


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
