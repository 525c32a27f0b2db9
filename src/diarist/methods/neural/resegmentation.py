"""Resegmentation: label every frame by LDA and Viterbi, then by a small activity network."""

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
# The network was trained only on composed speech, so the segmentation keeps a say in the count.
_NETWORK_SHARE = 0.6
_SPEECH_CHANCE, _SURE_SPEECH_CHANCE = 0.4, 0.7
_OVERLAP_CHANCE, _USUAL_OVERLAP_SHARE = 0.4, 0.06


def resegment(
    segments: Sequence[SpeechSegment], speakers: Ints, vad: VoiceActivity, voice_frames: VoiceFrames
) -> Labels:
    """`speakers` has one for each segment."""
    lda, frame_count = Lda(segments, speakers), len(vad.counts)
    clustered = frame_speakers(segments, speakers, frame_count)
    labels = Labels(np.empty((2, frame_count), np.int16), np.empty((2, frame_count), np.float32))

    def decide(start: int) -> None:
        first = max(0, start - _MARGIN_FRAMES)
        stop = min(frame_count, start + _BLOCK_FRAMES + _MARGIN_FRAMES)
        excerpt = Excerpt(
            vad.within(first, stop), voice_frames.read(first, stop), clustered[first:stop]
        )
        found = decide_frames(excerpt, lda)
        own = slice(start - first, start - first + _BLOCK_FRAMES)
        labels.speakers[:, start : start + _BLOCK_FRAMES] = found.speakers[:, own]
        labels.confidence[:, start : start + _BLOCK_FRAMES] = found.confidence[:, own]

    parallel_map(decide, range(0, frame_count, _BLOCK_FRAMES), share=1)
    for lost in np.setdiff1d(speakers, labels.speakers[0]):  # the count has been settled
        labels.speakers[:, clustered == lost] = [[lost], [NOBODY]]
    return labels


def frame_speakers(
    segments: Sequence[SpeechSegment], speakers: Ints, frame_count: int, first: int = 0
) -> Ints:
    """The speaker of the segment that each frame is in, from frame `first` on."""
    clustered = np.full(frame_count, NOBODY)
    for segment, speaker in zip(segments, speakers, strict=True):
        if segment.frames[-1] >= first:
            clustered[segment.frames[segment.frames >= first] - first] = speaker
    return clustered


def decide_frames(excerpt: Excerpt, lda: Lda) -> Labels:
    if not (first := first_pass(excerpt, lda)):
        shape = (2, len(excerpt.clustered))
        return Labels(np.full(shape, NOBODY), np.zeros(shape))
    probabilities = sigmoid(activity_logits(activity_features(excerpt, lda, first)))
    return choose_speakers(probabilities, excerpt.vad, first)


def choose_speakers(probabilities: Floats, vad: VoiceActivity, first: FirstPass) -> Labels:
    """Up to two speakers a frame, from each candidate's probability of being active."""
    probabilities = np.column_stack(
        [probabilities, np.zeros(len(probabilities))]
    )  # so that there is a second
    best = np.argsort(-probabilities, axis=1)[:, :2].T
    confidence = np.take_along_axis(probabilities.T, best, axis=0)
    by_network = np.stack([np.minimum(probabilities.sum(axis=1), 1), confidence[1]])
    by_segmentation = np.stack([1 - vad.segmented[:, 0], vad.segmented[:, 2]]) * vad.usable
    active = _binarise(*(_NETWORK_SHARE * by_network + (1 - _NETWORK_SHARE) * by_segmentation))
    speakers = np.where(active, np.append(first.candidates, NOBODY)[best], NOBODY)
    interrupted = active[1] & (best[1] == first.main)  # whoever has the floor stays the main one
    for layers in (speakers, confidence):
        layers[:, interrupted] = layers[::-1, interrupted]
    return Labels(speakers, confidence)


def _binarise(anybody: Floats, two: Floats) -> Mask:
    """[(anybody, two), frame], from the probabilities of each."""
    speech = runs_touching(anybody > _SPEECH_CHANCE, anybody > _SURE_SPEECH_CHANCE)
    # Where overlap is common, a faint sign of it is more often right.
    liveliness = np.sum(two > 0.3) / (speech.sum() + 1) / _USUAL_OVERLAP_SHARE
    return np.stack([speech, speech & (two > _OVERLAP_CHANCE / (liveliness + 0.1) ** 0.25)])
