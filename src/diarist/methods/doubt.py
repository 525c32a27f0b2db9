"""Where the built-in models need the segmentation's help. It costs more than all of them."""

from __future__ import annotations

import numpy as np

from diarist.arrays import long_runs, moving_mean, unit
from diarist.detect.scene import Scene
from diarist.models.builtin import VOICE_DIMENSIONS
from diarist.units import FRAME_RATE_HZ, Floats, Mask
from diarist.voices.frames import VoiceFrames

_SILENCE_CHANCE, _SILENCE_FRAMES = 0.03, 2 * FRAME_RATE_HZ
_MIN_TALK_SHARE, _MAX_HESITATION, _MAX_OVERLAP_CHANCE = 0.4, 0.1, 0.3
_MIN_LIKENESS, _SIDE_FRAMES, _STEP_FRAMES = 0.35, 125, 10


def doubtful_frames(scene: Scene, voice: VoiceFrames) -> Mask:
    """All but events, clear silence, and one voice talking on without a pause."""
    nobody, one, two = scene.talker_probabilities().T
    talk = (1 - nobody) * scene.usable
    silent = long_runs(moving_mean(talk, 10) < _SILENCE_CHANCE, _SILENCE_FRAMES)
    likeness = scene.spectrogram.map_blocks(lambda block: _likeness_across(block, voice, one))
    steady = (
        (moving_mean(talk, FRAME_RATE_HZ) > _MIN_TALK_SHARE)
        & (moving_mean(talk * nobody, 2 * FRAME_RATE_HZ) < _MAX_HESITATION)
        & (moving_mean(two, 10) < _MAX_OVERLAP_CHANCE)
        & (np.concatenate(likeness) > _MIN_LIKENESS)
    )
    doubtful: Mask = scene.usable & ~silent & ~steady
    return doubtful


def _likeness_across(block: range, voice: VoiceFrames, alone: Floats) -> Floats:
    """For each frame, the cosine between the voice just before it and the voice just after."""
    first, stop = max(0, block.start - _SIDE_FRAMES), min(len(alone), block.stop + _SIDE_FRAMES)
    sums = np.zeros((stop - first + 1, VOICE_DIMENSIONS), np.float32)
    vectors = voice.read(first, stop)[:, :VOICE_DIMENSIONS] * (alone[first:stop, None] > 0.5)
    np.cumsum(vectors, axis=0, out=sums[1:])
    places = np.array(block[::_STEP_FRAMES]) - first
    before, here, after = (
        sums.take(places + shift, axis=0, mode="clip") for shift in (-_SIDE_FRAMES, 0, _SIDE_FRAMES)
    )
    likeness: Floats = np.vecdot(unit(here - before), unit(after - here))
    return likeness.repeat(_STEP_FRAMES)[: len(block)]
