"""Voice activity and overlap detection, by the segmentation and the built-in sound model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diarist.core.units import Floats, Mask
from diarist.detect.local_speakers import LocalSpeakers, find_local_speakers
from diarist.detect.scene import Scene
from diarist.models.segmentation import Segmentation

_BUILTIN_SHARE, _MORE_AT_EDGES = 0.27, 0.15


@dataclass(frozen=True)
class VoiceActivity:
    """Probabilities of 0, 1 and 2 active speakers are [frame, 3]."""

    local: LocalSpeakers
    builtin: Floats
    """By the sound model."""
    segmented: Floats
    """By the segmentation, or by the sound model in frames that no window covers."""
    coverage: Floats
    """[frame, 1]: 1 in the middle of a window, less near its edges, and 0 outside."""
    usable: Mask

    @cached_property
    def counts(self) -> Floats:
        """By both models, with no speaker during an event."""
        share = _BUILTIN_SHARE + _MORE_AT_EDGES * (1 - self.coverage)
        mixed = (1 - share) * self.segmented + share * self.builtin
        mixed[~self.usable] = [1, 0, 0]
        return mixed

    @property
    def single_speaker(self) -> Floats:
        return self.counts[:, 1]

    def within(self, first: int, stop: int) -> VoiceActivity:
        own = slice(first, stop)
        local = self.local.within(first, stop)
        return VoiceActivity(
            local, self.builtin[own], self.segmented[own], self.coverage[own], self.usable[own]
        )


def detect_voice_activity(
    scene: Scene, network: Segmentation | None, uncertain: Mask
) -> VoiceActivity:
    """The segmentation runs on the `uncertain` frames, and whatever shares a window with them."""
    local = find_local_speakers(scene.track, network, uncertain)
    builtin, weights = scene.talker_probabilities, local.count_weights()
    coverage = weights.sum(axis=1, keepdims=True)
    segmented = np.where(coverage > 0, weights / np.maximum(coverage, 1e-6), builtin)
    return VoiceActivity(local, builtin, segmented, np.minimum(coverage, 1), scene.usable)
