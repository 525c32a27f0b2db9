"""Short single-speaker segments, and their embeddings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from diarist.core.arrays import unit
from diarist.core.units import FRAME_RATE_HZ, Floats, Ints, Mask
from diarist.features.spectrogram import BLOCK_FRAMES, ROWS_PER_FRAME, Spectrogram
from diarist.models.builtin import VOICE_DIMENSIONS
from diarist.models.embedding import MAX_SEGMENT_ROWS, EmbeddingNetwork
from diarist.runtime.workers import parallel_map
from diarist.speakers.frames import VoiceFrames

MAX_FRAMES = MAX_SEGMENT_ROWS // ROWS_PER_FRAME
MIN_FRAMES = 15
_MIN_PART_FRAMES = 35
_MAX_PAUSE_FRAMES = 60
_LENGTH_STEP_FRAMES = 4
_BATCH_SEGMENTS = 4


@dataclass(frozen=True)
class SpeechSegment:
    frames: Ints
    """Ascending, with any pauses left out."""
    mean: Floats
    """Of the frames' features."""
    local_means: Floats
    """The same over several stretches of `MIN_FRAMES`."""
    purity: float
    """The mean probability of exactly one speaker."""


def seconds_of(segments: Sequence[SpeechSegment]) -> Floats:
    return np.array([len(segment.frames) for segment in segments]) / FRAME_RATE_HZ


def builtin_embeddings(segments: Sequence[SpeechSegment]) -> Floats:
    return unit(np.stack([segment.mean[:VOICE_DIMENSIONS] for segment in segments]))


def single_speaker_segments(
    single_speaker: Floats, changes: Mask, voice_frames: VoiceFrames
) -> list[SpeechSegment]:
    """Cut single-speaker speech at each change and long pause, then to a network's length.

    `single_speaker` is each frame's probability of exactly one speaker.
    """
    frames = np.flatnonzero(single_speaker > 0.5)
    cuts = (np.diff(frames) > _MAX_PAUSE_FRAMES) | (np.diff(np.cumsum(changes)[frames]) > 0)
    stretches = [
        part
        for stretch in np.split(frames, np.flatnonzero(cuts) + 1)
        if len(stretch) >= MIN_FRAMES
        for part in np.array_split(stretch, -(-len(stretch) // BLOCK_FRAMES))
    ]
    nearby = [
        list(group) for _, group in groupby(stretches, lambda stretch: stretch[0] // BLOCK_FRAMES)
    ]
    found = parallel_map(
        lambda group: [
            segment
            for stretch in group
            for segment in _cut(stretch, single_speaker[stretch], voice_frames)
        ],
        nearby,
    )
    return [segment for group in found for segment in group]


def _cut(
    stretch: Ints, single_speaker: Floats, voice_frames: VoiceFrames
) -> Iterator[SpeechSegment]:
    """Halve a stretch where its two sides differ most, until every part is short enough."""
    features = voice_frames.read(stretch[0], stretch[-1] + 1)[stretch - stretch[0]]
    sums = np.zeros((len(stretch) + 1, features.shape[1]), np.float32)
    np.cumsum(features, axis=0, out=sums[1:])
    vectors, paused = sums[:, :VOICE_DIMENSIONS], np.diff(stretch, prepend=stretch[0]) > 1
    places = np.flatnonzero(paused | (np.arange(len(stretch)) % _LENGTH_STEP_FRAMES == 0))
    waiting = [(0, len(stretch))]
    while waiting:
        first, stop = waiting.pop()
        if stop - first <= MAX_FRAMES:
            own = sums[first : stop + 1]
            local = (own[MIN_FRAMES::7] - own[:-MIN_FRAMES:7]) / MIN_FRAMES
            yield SpeechSegment(
                stretch[first:stop],
                (own[-1] - own[0]) / (stop - first),
                local.astype(np.float16),
                float(single_speaker[first:stop].mean()),
            )
            continue
        cuts = places[(places >= first + _MIN_PART_FRAMES) & (places <= stop - _MIN_PART_FRAMES)]
        before, after = vectors[cuts] - vectors[first], vectors[stop] - vectors[cuts]
        alike = np.vecdot(before, after) / np.sqrt(
            np.vecdot(before, before) * np.vecdot(after, after) + 1e-9
        )
        cut = int(
            cuts[np.argmax((1 - alike) * (cuts - first) * (stop - cuts) * (1 + 0.2 * paused[cuts]))]
        )
        waiting += (cut, stop), (first, cut)


def network_embeddings(
    segments: Sequence[SpeechSegment], spectrogram: Spectrogram, network: EmbeddingNetwork
) -> Floats:
    """Segments are trimmed by a few frames, so that those of nearly one length run as a batch."""
    lengths = np.array(
        [len(segment.frames) // _LENGTH_STEP_FRAMES * _LENGTH_STEP_FRAMES for segment in segments]
    )
    batches = [
        batch
        for same in (np.flatnonzero(lengths == length) for length in np.unique(lengths))
        for batch in np.array_split(same, -(-len(same) // _BATCH_SEGMENTS))
    ]

    def embed(batch: Ints) -> Floats:
        return network(
            np.stack([spectrogram.select(segments[i].frames[: lengths[i]]) for i in batch])
        )

    embeddings = np.concatenate(parallel_map(embed, batches, share=1))
    return embeddings[np.argsort(np.concatenate(batches))]
