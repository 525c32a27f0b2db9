"""How many people talk in each frame, by the segmentation and the built-in sound model."""

from __future__ import annotations

from dataclasses import dataclass

from diarist.detect.local_speakers import LocalSpeakers, find_local_speakers
from diarist.detect.scene import Scene
from diarist.models.segmentation import Segmentation
from diarist.units import Floats


@dataclass(frozen=True)
class Talk:
    local: LocalSpeakers
    builtin: Floats
    """The sound model's chances of nobody, one and two talking, as [frame, 3]."""
    talkers: Floats
    """The same by both models, with nobody talking during an event."""

    def within(self, first: int, stop: int) -> Talk:
        return Talk(
            self.local.within(first, stop), self.builtin[first:stop], self.talkers[first:stop]
        )


def find_talk(scene: Scene, network: Segmentation | None, hop_frames: int) -> Talk:
    local = LocalSpeakers.none(scene.frame_count)
    if network:
        local = find_local_speakers(scene.track, network, scene.job, hop_frames)
    builtin = scene.talker_probabilities()
    talkers = local.talker_probabilities(builtin)
    talkers[~scene.usable] = [1, 0, 0]
    return Talk(local, builtin, talkers)
