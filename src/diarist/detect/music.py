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
_FAINT_DB = 18  # hold music is played at about the level of speech
_ABOVE_FLOOR_DB = 10  # noise is there between the words too, and hold music is not
_MAX_MUTED_SHARE = 0.7  # echo is muted nearly throughout, and music only while the other talks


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


def own_music(music: Mask, muted: Mask, levels_db: Floats, speech: Mask, dead: Mask) -> Mask:
    """Of one side of a call: without the other side's echo, and without this line's own noise.

    A side is silent for half of the call, and then its hum or its room can pass for music.
    """
    music = long_runs(music & ~long_runs(muted, _MIN_FRAMES), _MIN_FRAMES)
    talk_db, rest_db = levels_db[speech & ~music & ~muted], levels_db[~music & ~dead]
    faint_db = np.percentile(talk_db, 90) - _FAINT_DB if len(talk_db) else -np.inf
    floor_db = np.percentile(rest_db, 10) if len(rest_db) else -np.inf
    for first, stop in runs(music):
        usual_db, loud_db = np.percentile(levels_db[first:stop], [50, 90])
        noise = loud_db < faint_db and usual_db < floor_db + _ABOVE_FLOOR_DB
        music[first:stop] = not noise and muted[first:stop].mean() < _MAX_MUTED_SHARE
    return music
