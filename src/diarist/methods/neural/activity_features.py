"""What the activity network is told. It hears no audio, so that it carries over to real talk.

`training.activity` learns from these same numbers: retrain it after any change here.
"""

from __future__ import annotations

import numpy as np

from diarist.core.arrays import unit
from diarist.core.units import Floats
from diarist.detect.vad import VoiceActivity
from diarist.methods.neural.first_pass import Excerpt, FirstPass
from diarist.models.builtin import VOICE_DIMENSIONS
from diarist.speakers.lda import Lda

_QUARTERS = 4


def activity_features(excerpt: Excerpt, discriminant: Lda, first: FirstPass) -> Floats:
    """[frame, candidate, clue], each of about unit size."""
    near, talk_frames = first.candidates, discriminant.frames_each[first.candidates, None]
    clues = [
        first.main[:, None] == np.arange(len(near)),
        excerpt.clustered[:, None] == near,
        first.activity,
        _log_odds(first.activity),
        np.log(talk_frames.T / 500).clip(-3, 1) / 2,
        *_discriminant_clues(discriminant, first),
        *_voice_clues(excerpt.features, discriminant.means[near], first),
        *_talk_clues(excerpt.talk),
    ]
    return np.stack(np.broadcast_arrays(*clues), axis=2, dtype=np.float32)


def _log_odds(chances: Floats) -> Floats:
    return np.log((chances + 0.003) / (1.003 - chances)) / 3


def _discriminant_clues(discriminant: Lda, first: FirstPass) -> list[Floats]:
    """A frame in which two people talk lies part of the way from one to the other."""
    near = first.candidates
    apart = discriminant.distortions(discriminant.means[near])[:, near][first.main]
    of_main = np.take_along_axis(first.distortions, first.main[:, None], axis=1)
    between = (first.distortions - of_main) / np.maximum(apart, 1)
    return [np.log1p(first.distortions) / 2, np.log1p(apart) / 4, between.clip(-2, 2)]


def _voice_clues(features: Floats, means: Floats, first: FirstPass) -> list[Floats]:
    """How like each candidate a frame is, and how loud beside their usual speech."""
    (vectors, bands), (voices, usual_bands) = (
        np.hsplit(rows, [VOICE_DIMENSIONS]) for rows in (features, means)
    )
    levels, usual_levels = (
        rows.reshape(len(rows), _QUARTERS, -1).mean(axis=2) / 4 for rows in (bands, usual_bands)
    )
    directions = unit(voices)
    return [
        2 * unit(vectors) @ directions.T,
        (directions @ directions.T)[first.main],
        # The top quarter is left out, since a telephone has none.
        *((levels[:, [i]] - usual_levels[:, i]).clip(-3, 2) for i in range(_QUARTERS - 1)),
    ]


def _talk_clues(talk: VoiceActivity) -> list[Floats]:
    """The sound model's view of speech stands in only where there is no segmentation.

    It learnt from the same voices and noises as the activity network, which would overtrust it.
    """
    nobody, _, two = np.hsplit(talk.segmented, 3)
    odds = map(_log_odds, (nobody, two, talk.builtin[:, 2:]))
    return [np.sign(talk.heard), talk.heard, nobody, two, *odds]
