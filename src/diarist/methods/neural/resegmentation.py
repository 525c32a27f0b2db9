"""Decide every frame against the recording's own speakers: a first pass, then a small network."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from diarist.core.arrays import runs_touching, sigmoid
from diarist.core.units import Floats, Ints, Mask
from diarist.detect.vad import VoiceActivity
from diarist.methods.labels import NOBODY, Labels
from diarist.methods.neural.activity_features import activity_features
from diarist.methods.neural.first_pass import Excerpt, FirstPass, first_pass
from diarist.models.builtin import activity_logits
from diarist.runtime.workers import parallel_map
from diarist.speakers.frames import VoiceFrames
from diarist.speakers.lda import Lda
from diarist.speakers.segments import SpeechSegment

_BLOCK_FRAMES = 3000
_MARGIN_FRAMES = 125
# The network has heard only composed talk, so the segmentation keeps a say in how many speak.
_NETWORK_SHARE = 0.6
_SPEECH_CHANCE, _SURE_SPEECH_CHANCE = 0.4, 0.7
_OVERLAP_CHANCE, _USUAL_OVERLAP_SHARE = 0.4, 0.06


def resegment(
    pieces: Sequence[SpeechSegment], speakers: Ints, talk: VoiceActivity, voice: VoiceFrames
) -> Labels:
    """`speakers` has one for each piece."""
    discriminant, frame_count = Lda(pieces, speakers), len(talk.talkers)
    clustered = frame_speakers(pieces, speakers, frame_count)
    labels = Labels(np.empty((2, frame_count), np.int16), np.empty((2, frame_count), np.float32))

    def decide(start: int) -> None:
        first = max(0, start - _MARGIN_FRAMES)
        stop = min(frame_count, start + _BLOCK_FRAMES + _MARGIN_FRAMES)
        excerpt = Excerpt(talk.within(first, stop), voice.read(first, stop), clustered[first:stop])
        found = decide_frames(excerpt, discriminant)
        own = slice(start - first, start - first + _BLOCK_FRAMES)
        labels.speakers[:, start : start + _BLOCK_FRAMES] = found.speakers[:, own]
        labels.confidence[:, start : start + _BLOCK_FRAMES] = found.confidence[:, own]

    parallel_map(decide, range(0, frame_count, _BLOCK_FRAMES))
    for lost in np.setdiff1d(speakers, labels.speakers[0]):  # the count has been settled
        labels.speakers[:, clustered == lost] = [[lost], [NOBODY]]
    return labels


def frame_speakers(
    pieces: Sequence[SpeechSegment], speakers: Ints, frame_count: int, first: int = 0
) -> Ints:
    """The speaker of the piece that each frame is in, from frame `first` on."""
    clustered = np.full(frame_count, NOBODY)
    for piece, speaker in zip(pieces, speakers, strict=True):
        if piece.frames[-1] >= first:
            clustered[piece.frames[piece.frames >= first] - first] = speaker
    return clustered


def decide_frames(excerpt: Excerpt, discriminant: Lda) -> Labels:
    if not (first := first_pass(excerpt, discriminant)):
        shape = (2, len(excerpt.clustered))
        return Labels(np.full(shape, NOBODY), np.zeros(shape))
    chances = sigmoid(activity_logits(activity_features(excerpt, discriminant, first)))
    return choose_speakers(chances, excerpt.talk, first)


def choose_speakers(chances: Floats, talk: VoiceActivity, first: FirstPass) -> Labels:
    """Up to two speakers a frame, from each candidate's chance of talking."""
    chances = np.column_stack([chances, np.zeros(len(chances))])  # so that there is a second
    best = np.argsort(-chances, axis=1)[:, :2].T
    confidence = np.take_along_axis(chances.T, best, axis=0)
    by_network = np.stack([np.minimum(chances.sum(axis=1), 1), confidence[1]])
    by_segmentation = np.stack([1 - talk.segmented[:, 0], talk.segmented[:, 2]]) * talk.usable
    talking = _talking(*(_NETWORK_SHARE * by_network + (1 - _NETWORK_SHARE) * by_segmentation))
    speakers = np.where(talking, np.append(first.candidates, NOBODY)[best], NOBODY)
    interrupted = talking[1] & (best[1] == first.main)  # whoever has the floor stays the main one
    for layers in (speakers, confidence):
        layers[:, interrupted] = layers[::-1, interrupted]
    return Labels(speakers, confidence)


def _talking(anybody: Floats, two: Floats) -> Mask:
    """[(anybody, two), frame], from the chances of each."""
    speech = runs_touching(anybody > _SPEECH_CHANCE, anybody > _SURE_SPEECH_CHANCE)
    # Where people often talk at once, a faint sign of it is more often right.
    liveliness = np.sum(two > 0.3) / (speech.sum() + 1) / _USUAL_OVERLAP_SHARE
    return np.stack([speech, speech & (two > _OVERLAP_CHANCE / (liveliness + 0.1) ** 0.25)])
