"""Run the segmentation network on windows of a recording, and put its answers on the frame grid."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from diarist.audio.track import Track
from diarist.core.arrays import takeovers
from diarist.core.units import Floats, Ints, Mask
from diarist.models import segmentation
from diarist.models.segmentation import POWERSET, Segmentation
from diarist.runtime.workers import parallel_map

WINDOW_FRAMES = segmentation.WINDOW_FRAMES
LOCAL_SPEAKERS = POWERSET.shape[1]
_EDGE_FRAMES = 30
_WINDOWS_PER_TASK = 10
_FULL_WEIGHT_FRAMES = 25
_COUNT_OF_CLASS = np.eye(3, dtype=np.float32)[POWERSET.sum(axis=1).astype(int)]
# A window knows least about its edges.
_TAPER = (0.05 + np.sin(np.linspace(0, np.pi, WINDOW_FRAMES))).astype(np.float32)


@dataclass(frozen=True)
class Window:
    frames: slice
    classes: Floats
    """Probabilities [frame, powerset class]."""
    weights: Floats

    @property
    def activity(self) -> Floats:
        """The probability that each local speaker is active, as [frame, speaker]."""
        return self.classes @ POWERSET

    @property
    def alone(self) -> Ints:
        """The local speaker who is active alone in each frame, or -1."""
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

    def count_weights(self) -> Floats:
        """Of 0, 1 and 2 speakers, as [frame, 3]. A row sums to its coverage by windows."""
        weights = np.zeros((self.frame_count, 3), np.float32)
        for window in self:
            weights[window.frames] += window.weights * (window.classes @ _COUNT_OF_CLASS)
        return weights

    def shares(self, segments: Sequence[Ints]) -> Iterator[tuple[Ints, Floats]]:
        """For each window, the segments in it and how far each belongs to each local speaker."""
        owner = np.full(self.frame_count, -1)
        for index, frames in enumerate(segments):
            owner[frames] = index
        for window in self:
            owners = owner[window.frames]
            inside = np.unique(owners[owners >= 0])
            alone = (inside[:, None] == owners) @ window.classes[:, 1 : LOCAL_SPEAKERS + 1]
            yield inside, alone / np.maximum(alone.sum(axis=1, keepdims=True), _FULL_WEIGHT_FRAMES)

    def changes(self) -> Mask:
        """The frames at which another local speaker takes over in some window."""
        changes = np.zeros(self.frame_count, bool)
        for window in self:
            changes[window.frames][takeovers(window.alone)] = True
        return changes


def window_starts(wanted: Mask) -> Ints:
    """The fewest windows that cover every wanted frame, each centred on those that it is for."""
    frames, last_start = np.flatnonzero(wanted), max(0, len(wanted) - WINDOW_FRAMES)
    starts: list[int] = []
    while len(frames) and last_start not in starts[-1:]:
        own, frames = np.split(
            frames, np.searchsorted(frames, frames[:1] + WINDOW_FRAMES - 2 * _EDGE_FRAMES)
        )
        starts.append(np.clip((own[0] + own[-1] + 1 - WINDOW_FRAMES) // 2, 0, last_start))
    return np.array(starts, int)


def find_local_speakers(track: Track, network: Segmentation | None, wanted: Mask) -> LocalSpeakers:
    """There are no windows on a machine that lacks the `network`."""
    if not network or not len(starts := window_starts(wanted)):
        return LocalSpeakers.none(track.frame_count)

    def classify(batch: Ints) -> Floats:
        windows = np.stack([track.read_gated(start, start + WINDOW_FRAMES) for start in batch])
        return network.by_frame(windows).astype(np.float16)

    # Even a short recording is work for two cores.
    tasks = max(min(2, len(starts)), math.ceil(len(starts) / _WINDOWS_PER_TASK))
    batches = np.array_split(starts, tasks)
    return LocalSpeakers(
        track.frame_count, starts, np.concatenate(parallel_map(classify, batches, share=1))
    )
