"""Decide every frame against the recording's own speakers.

This is the call-centre paper's hidden-distortion decoder with a better distortion.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from diarist.arrays import moving_mean, softmax
from diarist.cluster.viterbi import viterbi
from diarist.detect.local_speakers import LOCAL_SPEAKERS, LocalSpeakers, Window
from diarist.methods.labels import NOBODY, Labels
from diarist.units import Floats, Ints
from diarist.voices.discriminant import Discriminant
from diarist.voices.frames import VoiceFrames
from diarist.voices.pieces import Piece
from diarist.workers import Job

_BLOCK_FRAMES = 3000
_MARGIN_FRAMES = 250
_DISTORTION_SCALE, _MAX_DISTORTION = 0.1, 6
_SEGMENTATION_WEIGHT = 0.3
_TALK_TIME_WEIGHT = 0.08
_SWITCH_COST = 12.0
_SWITCH_AT_PAUSE = 0.2
_OVERLAP_CHANCE = 0.43  # the segmentation is shy of overlap


def resegment(
    pieces: Sequence[Piece],
    speakers: Ints,
    talkers: Floats,
    voice: VoiceFrames,
    local: LocalSpeakers,
    job: Job,
) -> Labels:
    """`speakers` has one for each piece, and `talkers` the chances of nobody, one and two."""
    discriminant = Discriminant(pieces, speakers)
    clustered = np.full(len(talkers), NOBODY)
    for piece, speaker in zip(pieces, speakers, strict=True):
        clustered[piece.frames] = speaker
    labels = Labels(np.empty((2, len(talkers)), np.int16), np.empty((2, len(talkers)), np.float32))

    def decide(start: int) -> None:
        job.advance()
        first, stop = (
            max(0, start - _MARGIN_FRAMES),
            min(len(talkers), start + _BLOCK_FRAMES + _MARGIN_FRAMES),
        )
        distortions = discriminant.distortions(voice.read(first, stop))
        found = decide_frames(
            distortions,
            talkers[first:stop],
            clustered[first:stop],
            local.within(first, stop),
            discriminant.frames_each,
        )
        own = slice(start - first, start - first + _BLOCK_FRAMES)
        labels.speakers[:, start : start + _BLOCK_FRAMES] = found.speakers[:, own]
        labels.confidence[:, start : start + _BLOCK_FRAMES] = found.confidence[:, own]

    job.map(decide, range(0, len(talkers), _BLOCK_FRAMES))
    for lost in np.setdiff1d(speakers, labels.speakers[0]):  # the count has been settled
        labels.speakers[0, clustered == lost] = lost
    return labels


def decide_frames(
    distortions: Floats,
    talkers: Floats,
    clustered: Ints,
    windows: Iterable[Window],
    frames_each: Floats,
) -> Labels:
    speakers, confidence = np.full((2, len(talkers)), NOBODY), np.zeros((2, len(talkers)))
    if not len(speech := np.flatnonzero(talkers[:, 0] < 0.5)):
        return Labels(speakers, confidence)
    distortions = np.minimum(_DISTORTION_SCALE * distortions, _MAX_DISTORTION)
    smooth = moving_mean(distortions, 15)
    # Of many speakers, only those who are likeliest somewhere nearby need to be weighed.
    near = np.union1d(smooth.argmin(axis=1), clustered[clustered != NOBODY])
    likeness = softmax(-smooth[:, near])
    activity = _segmentation_opinion(windows, 0.3 * likeness + 0.7 * (clustered[:, None] == near))
    costs = distortions[:, near] * (0.2 + 0.8 * talkers[:, 1:2])
    costs -= _SEGMENTATION_WEIGHT * np.log(activity + 0.05) + _TALK_TIME_WEIGHT * np.log(
        frames_each[near]
    )

    after_pause = np.diff(speech, prepend=0) > 3
    main = viterbi(
        costs[speech], _SWITCH_COST, switch_weights=np.where(after_pause, _SWITCH_AT_PAUSE, 1)
    )
    speakers[0, speech] = near[main]
    confidence[0, speech] = softmax(-moving_mean(costs, 15))[speech, main] * (
        1 - talkers[speech, 0]
    )

    overlap = np.flatnonzero(talkers[:, 2] > _OVERLAP_CHANCE)
    if len(near) > 1 and len(overlap):
        is_main = speakers[0, :, None] == near
        around = moving_mean(moving_mean(is_main.astype(np.float32), 70), 70)
        odds = np.where(is_main, 0, around + moving_mean(likeness, 15) + 1e-6)[overlap]
        speakers[1, overlap] = near[odds.argmax(axis=1)]
        confidence[1, overlap] = odds.max(axis=1) / odds.sum(axis=1) * talkers[overlap, 2]
    return Labels(speakers, confidence)


def _segmentation_opinion(windows: Iterable[Window], likeness: Floats) -> Floats:
    """[frame, speaker]: each local speaker's activity, shared among those it sounds like."""
    total, weights = np.zeros_like(likeness), np.full((len(likeness), 1), 1e-9)
    for window in windows:
        activity = window.activity
        sounds_like = (window.classes[:, 1 : LOCAL_SPEAKERS + 1] + 0.05 * activity).T @ likeness[
            window.frames
        ]
        sounds_like /= sounds_like.sum(axis=1, keepdims=True) + 1e-6
        total[window.frames] += window.weights * np.minimum(activity @ sounds_like, 1)
        weights[window.frames] += window.weights
    opinion: Floats = total / weights
    return opinion
