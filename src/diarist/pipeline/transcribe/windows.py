"""Pack speech into windows for the recogniser, cut at pauses and changes of speaker."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from diarist.core.arrays import moving_mean
from diarist.core.units import Floats, Ints
from diarist.pipeline.transcribe.speech import Side, Utterance

_MARGIN_FRAMES = 12
_LEVEL = 0


@dataclass(frozen=True, eq=False)
class Window:
    side: Side
    frames: Ints
    """The side's frames that it holds, in order. Long pauses are left out."""
    utterances: Sequence[Utterance]

    def read(self) -> Floats:
        pieces = np.split(self.frames, np.flatnonzero(np.diff(self.frames) > 1) + 1)
        read = self.side.track.read_gated
        samples = np.concatenate([read(int(piece[0]), int(piece[-1]) + 1) for piece in pieces])
        if _LEVEL:
            samples *= _LEVEL / (samples.std() + 1e-9)
        return samples

    def place(self, utterance: Utterance) -> slice:
        """Where an utterance lies in the window."""
        return slice(*np.searchsorted(self.frames, utterance[:2]).tolist())


def pack(side: Side, utterances: Sequence[Utterance], max_frames: int) -> list[Window]:
    if not utterances:
        return []
    spans = [(u.first - _MARGIN_FRAMES, u.stop + _MARGIN_FRAMES) for u in utterances]
    frames = np.unique(np.concatenate([np.arange(*span) for span in spans]))
    frames = frames[(frames >= 0) & (frames < len(side.barred))]
    frames = frames[~side.barred[frames]]
    firsts, stops = np.searchsorted(frames, np.array([u[:2] for u in utterances])).T
    talkers = np.zeros(len(frames) + 1)
    np.add.at(talkers, firsts, 1)
    np.add.at(talkers, stops, -1)
    # How well each frame serves as a window's first: the longer and surer the pause, the better.
    merits = -moving_mean(side.speech_logits[frames].clip(-4, 4), 7) / 4
    merits -= moving_mean(side.levels_db[frames], 7) / 40
    merits -= moving_mean(talkers.cumsum()[:-1], 7)
    merits[1:] += np.log(np.diff(frames)).clip(0, 4) / 2
    return [
        Window(
            side,
            frames[first:stop],
            [utterances[i] for i in np.flatnonzero((firsts < stop) & (stops > first)).tolist()],
        )
        for first, stop in pairwise(_cuts(merits, max_frames))
    ]


def _cuts(merits: Floats, max_frames: int) -> list[int]:
    cuts = [0]
    while (left := len(merits) - cuts[-1]) > max_frames:
        # The last two windows share what is left, so that neither is a scrap without context.
        least, most = max_frames * 2 // 3, max_frames
        if left < 2 * max_frames - 100:
            least, most = max(left - max_frames, left // 3), min(max_frames, left * 2 // 3)
        cuts.append(cuts[-1] + least + int(merits[cuts[-1] :][least : most + 1].argmax()))
    return [*cuts, len(merits)]
