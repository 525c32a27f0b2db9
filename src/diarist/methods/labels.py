"""A method's answer, frame by frame, and the turns that it amounts to."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from diarist.cluster.groups import Groups
from diarist.core.arrays import fill_gaps, long_runs, nearest_known, runs
from diarist.core.options import Settings
from diarist.core.records import Turn
from diarist.core.units import FRAME_RATE_HZ, Floats, Ints, Mask, seconds_to_frames
from diarist.detect.scene import Scene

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
    def one_voice(cls, talkers: Floats) -> Labels:
        """All speech is speaker 0's. `talkers` has the chances of nobody, one and two."""
        return cls.single(np.where(talkers[:, 0] < 0.5, 0, NOBODY), 1 - talkers[:, 0])

    @classmethod
    def silent(cls, frame_count: int) -> Labels:
        return cls.single(np.full(frame_count, NOBODY), 0)

    @property
    def present(self) -> list[int]:
        return [speaker for speaker in np.unique(self.speakers).tolist() if speaker != NOBODY]

    def turns(self, scene: Scene, settings: Settings) -> dict[int, list[Turn]]:
        """Each speaker's turns, in the file's time, under a provisional name."""
        layers = slice(0, 1 if settings.exclusive else None)
        speakers, confidence = self.speakers[layers], self.confidence[layers]
        free = ~scene.occupied
        recording, turns = scene.track.recording, {}
        for speaker in self.present:
            own = speakers == speaker
            talking = own.any(axis=0) & scene.usable
            bridged = fill_gaps(talking, seconds_to_frames(settings.min_pause))
            for first, stop in runs(bridged & ~talking):
                taken = settings.exclusive and (speakers[0, first:stop] != NOBODY).any()
                bridged[first:stop] = free[first:stop].all() and not taken
            kept = long_runs(bridged, seconds_to_frames(settings.min_turn))
            turns[speaker] = [
                Turn(
                    recording.time(first / FRAME_RATE_HZ),
                    recording.time(stop / FRAME_RATE_HZ),
                    str(speaker),
                    round(float(confidence[:, first:stop][own[:, first:stop]].mean()), 3),
                    scene.track.channel,
                )
                for first, stop in runs(kept).tolist()
            ]
        return {speaker: found for speaker, found in turns.items() if found}
