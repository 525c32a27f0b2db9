"""Resegmentation's first pass: one speaker a frame, by Viterbi over LDA distortions."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from diarist.cluster.viterbi import viterbi
from diarist.core.arrays import moving_mean, nearest_known, softmax
from diarist.core.units import Floats, Ints
from diarist.detect.local_speakers import LOCAL_SPEAKERS, LocalSpeakers
from diarist.detect.vad import VoiceActivity
from diarist.methods.labels import NOBODY
from diarist.speakers.lda import Lda

_DISTORTION_SCALE, _MAX_DISTORTION = 0.1, 6
_LIKELY_SPEAKERS = 5
_SEGMENTATION_WEIGHT = 0.3
_PRIOR_WEIGHT = 0.08
_SWITCH_COST = 12.0
_SWITCH_AT_PAUSE = 0.2


@dataclass(frozen=True)
class Excerpt:
    """About a minute of a recording."""

    vad: VoiceActivity
    features: Floats
    """Rows of `VoiceFrames`."""
    clustered: Ints
    """The speaker of the segment that each frame is in, or `NOBODY`."""


@dataclass(frozen=True)
class FirstPass:
    candidates: Ints
    """The speakers who may be active in this excerpt. The other fields count among these."""
    main: Ints
    """For every frame; a pause goes to whoever speaks nearest to it."""
    distortions: Floats
    activity: Floats
    """By the segmentation, as [frame, candidate]."""


def first_pass(excerpt: Excerpt, lda: Lda) -> FirstPass | None:
    """None without speech."""
    counts, clustered = excerpt.vad.counts, excerpt.clustered
    if not len(speech := np.flatnonzero(counts[:, 0] < 0.5)):
        return None
    distortions = lda.distortions(excerpt.features)
    capped = np.minimum(_DISTORTION_SCALE * distortions, _MAX_DISTORTION)
    smooth = moving_mean(capped, 15)
    # Of many speakers, only those who are often the likeliest nearby need to be weighed.
    likeliest, frames = np.unique(smooth[speech].argmin(axis=1), return_counts=True)
    likely = likeliest[np.argsort(-frames, kind="stable")[:_LIKELY_SPEAKERS]]
    near = np.union1d(likely, clustered[clustered != NOBODY])
    likeness = 0.3 * softmax(-smooth[:, near]) + 0.7 * (clustered[:, None] == near)
    activity = _local_activity(excerpt.vad.local, likeness)
    costs = capped[:, near] * (0.2 + 0.8 * counts[:, 1:2])
    costs -= _SEGMENTATION_WEIGHT * np.log(activity + 0.05)
    costs -= _PRIOR_WEIGHT * np.log(lda.frames_each[near])

    ease = np.where(np.diff(speech, prepend=0) > 3, _SWITCH_AT_PAUSE, 1)
    main = viterbi(costs[speech], _SWITCH_COST, switch_weights=ease)
    return FirstPass(near, nearest_known(main, speech, len(costs)), distortions[:, near], activity)


def _local_activity(local: LocalSpeakers, likeness: Floats) -> Floats:
    """[frame, speaker]: each local speaker's activity, shared among those it sounds like."""
    total, weights = np.zeros_like(likeness), np.full((len(likeness), 1), 1e-9)
    for window in local:
        activity = window.activity
        presence = window.classes[:, 1 : LOCAL_SPEAKERS + 1] + 0.05 * activity
        sounds_like = presence.T @ likeness[window.frames]
        sounds_like /= sounds_like.sum(axis=1, keepdims=True) + 1e-6
        total[window.frames] += window.weights * np.minimum(activity @ sounds_like, 1)
        weights[window.frames] += window.weights
    return total / weights
