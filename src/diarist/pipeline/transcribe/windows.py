"""Pack speech into windows for the recogniser, cut at pauses and changes of speaker."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from diarist.core.arrays import moving_mean, nearest_known
from diarist.core.units import Floats, Ints, Mask
from diarist.pipeline.transcribe.speech import Side, Utterance

_MARGIN_FRAMES = 12  # a turn's edge may clip a word; more than this lets in noise
_SPEECH_RMS = 0.08
_MAX_LIFT = 100  # in power, of one speaker against the window: a fainter one may be mere noise
_SMOOTHING_FRAMES = 7


@dataclass(frozen=True, eq=False)
class Window:
    side: Side
    frames: Ints
    """The side's frames that it holds, in order. Long pauses are left out."""
    utterances: Sequence[Utterance]

    def read(self) -> Floats:
        """With every speaker equally loud, since the recogniser passes over a faint one."""
        read = self.side.track.read_gated
        samples = np.concatenate([read(int(p[0]), int(p[-1]) + 1) for p in unbroken(self.frames)])
        frames = samples.reshape(len(self.frames), -1)
        _, active = self.activity()
        powers, known = frames.var(axis=1), np.flatnonzero(active.any(axis=1))
        alone = active & (active.sum(axis=1, keepdims=True) == 1)
        overall = powers[known].mean() + 1e-12
        own = np.maximum((powers @ alone + overall) / (alone.sum(axis=0) + 1), overall / _MAX_LIFT)
        loudest = nearest_known((active * own).max(axis=1)[known], known, len(powers))
        frames *= moving_mean(_SPEECH_RMS / np.sqrt(loudest), 9)[:, None]
        return frames.ravel()

    def activity(self) -> tuple[list[str], Mask]:
        """The speakers, and who speaks when, as [frame, speaker]."""
        speakers = sorted({utterance.speaker for utterance in self.utterances})
        active = np.zeros((len(self.frames), len(speakers)), bool)
        for (first, stop), utterance in zip(self._spans(), self.utterances, strict=True):
            active[first:stop, speakers.index(utterance.speaker)] = True
        return speakers, active

    def part(self, which: slice | Mask) -> Window:
        whole = Window(self.side, self.frames[which], self.utterances)
        held = np.flatnonzero(np.diff(whole._spans(), axis=1)).tolist()
        return Window(self.side, whole.frames, [self.utterances[index] for index in held])

    def split(self, max_frames: int) -> list[Window]:
        merits, cuts = self._merits(), [0]
        while (left := len(merits) - cuts[-1]) > max_frames:
            least, most = max_frames * 2 // 3, max_frames
            if left < max_frames * 1.9:  # the last two share, so that neither is a scrap
                least, most = max(left - max_frames, left // 3), min(max_frames, left * 2 // 3)
            cuts.append(cuts[-1] + least + int(merits[cuts[-1] :][least : most + 1].argmax()))
        parts = (self.part(slice(*span)) for span in pairwise([*cuts, len(merits)]))
        return [part for part in parts if part.utterances]

    def _spans(self) -> Ints:
        """Where each utterance starts and stops in the window."""
        return np.searchsorted(self.frames, [utterance[:2] for utterance in self.utterances])

    def _merits(self) -> Floats:
        """How well each frame would open a window: quiet, between turns, after a long pause."""
        edges = np.zeros(len(self.frames) + 1)
        np.add.at(edges, self._spans(), np.array([1, -1]))
        speech = self.side.speech_logits[self.frames].clip(-4, 4) / 4
        busy = edges.cumsum()[:-1] + speech + self.side.levels_db[self.frames] / 40
        pauses = np.log(np.diff(self.frames, prepend=self.frames[0] - 1)).clip(0, 4) / 2
        return pauses - moving_mean(busy, _SMOOTHING_FRAMES)


def pack(side: Side, utterances: Sequence[Utterance], max_frames: int) -> list[Window]:
    spans = [(u.first - _MARGIN_FRAMES, u.stop + _MARGIN_FRAMES) for u in utterances]
    frames = np.unique(np.concatenate([np.arange(*span) for span in spans]))
    frames = frames[(frames >= 0) & (frames < len(side.barred))]
    return Window(side, frames[~side.barred[frames]], utterances).split(max_frames)


def unbroken(frames: Ints, max_gap: int = 0) -> list[Ints]:
    return np.split(frames, np.flatnonzero(np.diff(frames) > 1 + max_gap) + 1)
