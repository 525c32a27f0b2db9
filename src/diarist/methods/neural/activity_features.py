"""The activity network's input. It holds no audio, so that it carries over to real speech.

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


def activity_features(excerpt: Excerpt, lda: Lda, first: FirstPass) -> Floats:
    """[frame, candidate, feature], each of about unit size."""
    near, speech_frames = first.candidates, lda.frames_each[first.candidates, None]
    columns = [
        first.main[:, None] == np.arange(len(near)),
        excerpt.clustered[:, None] == near,
        first.activity,
        _log_odds(first.activity),
        np.log(speech_frames.T / 500).clip(-3, 1) / 2,
        *_lda_features(lda, first),
        *_embedding_features(excerpt.features, lda.means[near], first),
        *_vad_features(excerpt.vad),
    ]
    return np.stack(np.broadcast_arrays(*columns), axis=2, dtype=np.float32)


def _log_odds(probabilities: Floats) -> Floats:
    return np.log((probabilities + 0.003) / (1.003 - probabilities)) / 3


def _lda_features(lda: Lda, first: FirstPass) -> list[Floats]:
    """A frame in which two people speak lies part of the way from one to the other."""
    near = first.candidates
    apart = lda.distortions(lda.means[near])[:, near][first.main]
    of_main = np.take_along_axis(first.distortions, first.main[:, None], axis=1)
    between = (first.distortions - of_main) / np.maximum(apart, 1)
    return [np.log1p(first.distortions) / 2, np.log1p(apart) / 4, between.clip(-2, 2)]


def _embedding_features(features: Floats, means: Floats, first: FirstPass) -> list[Floats]:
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


def _vad_features(vad: VoiceActivity) -> list[Floats]:
    """The sound model's speech probability stands in only where there is no segmentation.

    It learnt from the same voices and noises as the activity network, which would overtrust it.
    """
    nobody, _, two = np.hsplit(vad.segmented, 3)
    odds = map(_log_odds, (nobody, two, vad.builtin[:, 2:]))
    return [np.sign(vad.coverage), vad.coverage, nobody, two, *odds]
