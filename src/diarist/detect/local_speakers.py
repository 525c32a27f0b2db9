"""Slide the segmentation network over a recording and put its answers on the frame grid."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from diarist.arrays import takeovers
from diarist.audio.track import Track
from diarist.models import segmentation
from diarist.models.segmentation import POWERSET, WINDOW_SAMPLES, Segmentation
from diarist.units import FRAME_SAMPLES, Floats, Ints, Mask
from diarist.workers import Job

WINDOW_FRAMES = WINDOW_SAMPLES // FRAME_SAMPLES
LOCAL_SPEAKERS = POWERSET.shape[1]
_ALIGNMENT_FRAMES = math.lcm(FRAME_SAMPLES, segmentation.FILTER_STRIDE_SAMPLES) // FRAME_SAMPLES
_WINDOWS_PER_TASK = 10
_SECOND_OPINION_SHARE = 0.27
_FULL_SAY_FRAMES = 25
_TALKERS = np.eye(3, dtype=np.float32)[POWERSET.sum(axis=1).astype(int)]
# A window knows least about its edges.
_TAPER = (0.05 + np.sin(np.linspace(0, np.pi, WINDOW_FRAMES))).astype(np.float32)
_STEP_AT_FRAME = (
    np.clip(
        ((np.arange(WINDOW_FRAMES) + 0.5) * FRAME_SAMPLES - segmentation.FIELD_SAMPLES / 2)
        / segmentation.STEP_SAMPLES,
        0,
        segmentation.WINDOW_STEPS - 1,
    )
    .round()
    .astype(int)
)


@dataclass(frozen=True)
class Window:
    frames: slice
    classes: Floats
    """Probabilities [frame, powerset class]."""
    weights: Floats

    @property
    def activity(self) -> Floats:
        """The probability that each local speaker talks, as [frame, speaker]."""
        activity: Floats = self.classes @ POWERSET
        return activity

    @property
    def alone(self) -> Ints:
        """The local speaker who talks alone in each frame, or -1."""
        best = self.classes.argmax(axis=1)
        return np.where(best <= LOCAL_SPEAKERS, best - 1, -1)


@dataclass(frozen=True)
class LocalSpeakers:
    frame_count: int
    starts: Ints
    """Each window's first frame, ascending."""
    classes: Floats
    """[window, frame, powerset class], in half precision."""

    @classmethod
    def none(cls, frame_count: int) -> LocalSpeakers:
        """For a machine that has no segmentation model."""
        return cls(frame_count, np.zeros(0, int), np.zeros((0, WINDOW_FRAMES, len(POWERSET))))

    def __iter__(self) -> Iterator[Window]:
        for start, classes in zip(self.starts, self.classes, strict=True):
            first, stop = max(0, start), min(self.frame_count, start + WINDOW_FRAMES)
            own = slice(first - start, stop - start)
            yield Window(slice(first, stop), classes[own].astype(np.float32), _TAPER[own, None])

    def within(self, first: int, stop: int) -> LocalSpeakers:
        """The windows that reach into a stretch, with frames counted from its first."""
        low, high = np.searchsorted(self.starts, [first - WINDOW_FRAMES + 1, stop])
        return LocalSpeakers(stop - first, self.starts[low:high] - first, self.classes[low:high])

    def talker_votes(self) -> Floats:
        """For nobody, one and two talking, as [frame, 3]. A row's sum is how well it was heard."""
        votes = np.zeros((self.frame_count, 3), np.float32)
        for window in self:
            votes[window.frames] += window.weights * (window.classes @ _TALKERS)
        return votes

    def talker_probabilities(self, second_opinion: Floats) -> Floats:
        """Of nobody, one and two talking, as [frame, 3].

        The second opinion has the same shape. It counts most where the windows know least.
        """
        total = self.talker_votes()
        weights = total.sum(axis=1, keepdims=True)
        share = np.where(weights > 0, _SECOND_OPINION_SHARE + 0.15 * (1 - weights).clip(0), 1)
        mixed: Floats = (1 - share) * total / np.maximum(weights, 1e-6) + share * second_opinion
        return mixed

    def shares(self, pieces: Sequence[Ints]) -> tuple[csr_array, csr_array]:
        """How far each piece of frames belongs to each local speaker, and to each window."""
        owner = np.full(self.frame_count, -1)
        for index, frames in enumerate(pieces):
            owner[frames] = index
        parts = [(np.zeros(0, int), np.zeros(0, int), np.zeros((0, LOCAL_SPEAKERS)))]
        for index, window in enumerate(self):
            heard = np.unique(owner[window.frames])
            heard = heard[heard >= 0]
            frames = (heard[:, None] == owner[window.frames]) @ window.classes[
                :, 1 : LOCAL_SPEAKERS + 1
            ]
            share = frames / np.maximum(frames.sum(axis=1, keepdims=True), _FULL_SAY_FRAMES)
            parts.append((heard, np.full(len(heard), index), share))
        piece, window_index, share = (np.concatenate(column) for column in zip(*parts, strict=True))
        speaker = LOCAL_SPEAKERS * window_index[:, None] + np.arange(LOCAL_SPEAKERS)
        windows = len(self.starts)
        return (
            csr_array(
                (share.ravel(), (piece.repeat(LOCAL_SPEAKERS), speaker.ravel())),
                (len(pieces), LOCAL_SPEAKERS * windows),
            ),
            csr_array((share.sum(axis=1), (piece, window_index)), (len(pieces), windows)),
        )

    def changes(self) -> Mask:
        """The frames at which some window hears another speaker take over."""
        changes = np.zeros(self.frame_count, bool)
        for window in self:
            changes[window.frames][takeovers(window.alone)] = True
        return changes


def window_starts(frame_count: int, hop_frames: int) -> Ints:
    """Evenly spread, at most about `hop_frames` apart, the last reaching the end."""
    last = max(0, math.ceil((frame_count - WINDOW_FRAMES) / _ALIGNMENT_FRAMES))
    count = math.ceil(last * _ALIGNMENT_FRAMES / hop_frames) + 1
    starts: Ints = np.linspace(0, last, count).round().astype(int) * _ALIGNMENT_FRAMES
    return starts


def classify_windows(network: Segmentation, samples: Floats, starts: Ints) -> Floats:
    """`starts` are frames from the beginning of `samples`."""
    # The network's own normalisation has a floor, which a quiet recording would sink below.
    samples = samples * np.float32(0.05 / max(float(samples.std()), 1e-9))
    return network(samples, (starts * FRAME_SAMPLES).tolist())[:, _STEP_AT_FRAME].astype(np.float16)


def find_local_speakers(
    track: Track, network: Segmentation, job: Job, hop_frames: int
) -> LocalSpeakers:
    starts = window_starts(track.frame_count, hop_frames)

    def classify(batch: Ints) -> Floats:
        job.advance(len(batch) / len(starts))
        samples = track.read_gated(batch[0], batch[-1] + WINDOW_FRAMES)
        return classify_windows(network, samples, batch - batch[0])

    batches = np.array_split(starts, math.ceil(len(starts) / _WINDOWS_PER_TASK))
    return LocalSpeakers(track.frame_count, starts, np.concatenate(job.map(classify, batches)))
