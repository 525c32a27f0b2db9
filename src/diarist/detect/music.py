"""Music without speech over it."""

from __future__ import annotations

import numpy as np

from diarist.cluster.viterbi import viterbi
from diarist.core.arrays import long_runs, moving_mean, runs
from diarist.core.units import FRAME_RATE_HZ, Floats, Mask

_MIN_FRAMES = 2 * FRAME_RATE_HZ
_SURE_LOGIT = 1.0
# The network is far surer of speech than of unfamiliar music, so an unsure frame counts as music.
_DOUBT_LOGIT = -4.5
_SWITCH_COST = 150.0


def find_music(logits: Floats, other_events: Mask, tones: Mask) -> Mask:
    """Losing speech costs more than missing music, so each stretch has to be sure somewhere."""
    sure = moving_mean(logits, FRAME_RATE_HZ // 2) > _SURE_LOGIT
    if not sure.any():
        return sure
    evidence = (logits - _DOUBT_LOGIT).clip(-5, 5)
    music = viterbi(np.stack([evidence, np.zeros_like(evidence)], axis=1), _SWITCH_COST) == 1
    music = long_runs(music & ~other_events, _MIN_FRAMES)
    for first, stop in runs(music):
        music[first:stop] = sure[first:stop].any() and tones[first:stop].mean() < 0.7
    return music
