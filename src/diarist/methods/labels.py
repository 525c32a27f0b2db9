"""A method's answer, frame by frame."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from diarist.cluster.groups import Groups
from diarist.core.arrays import nearest_known
from diarist.core.units import Floats, Ints, Mask

NOBODY = -1


@dataclass(frozen=True)
class Labels:
    speakers: Ints
    """[layer, frame]: the main speaker, then any second one, as an index or `NOBODY`."""
    confidence: Floats
    """[layer, frame], from 0 to 1."""
    voices: Groups | None = None
    """Each speaker's embeddings, from a method that has them."""

    @classmethod
    def single(cls, speakers: Ints, confidence: Floats | float) -> Labels:
        return cls(speakers[None], np.broadcast_to(confidence, (1, len(speakers))))

    @classmethod
    def of_steps(cls, speech: Mask, frames: Ints, speakers: Ints, confidence: Floats) -> Labels:
        """From decisions at some frames: all speech follows the nearest of them."""
        nearest = nearest_known(np.arange(len(frames)), frames, len(speech))
        return cls.single(np.where(speech, speakers[nearest], NOBODY), confidence[nearest])

    @classmethod
    def one_voice(cls, counts: Floats) -> Labels:
        """All speech is speaker 0's. `counts` has the probabilities of 0, 1 and 2 speakers."""
        return cls.single(np.where(counts[:, 0] < 0.5, 0, NOBODY), 1 - counts[:, 0])

    @classmethod
    def silent(cls, frame_count: int) -> Labels:
        return cls.single(np.full(frame_count, NOBODY), 0)

    @property
    def present(self) -> list[int]:
        return [speaker for speaker in np.unique(self.speakers).tolist() if speaker != NOBODY]
