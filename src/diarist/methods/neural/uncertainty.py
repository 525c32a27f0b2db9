"""Where the built-in models need the segmentation's help. It costs more than all of them."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from diarist.core.arrays import long_runs, moving_mean, unit
from diarist.core.units import FRAME_RATE_HZ, Floats, Mask
from diarist.detect.scene import Scene
from diarist.models.builtin import VOICE_DIMENSIONS
from diarist.speakers.frames import VoiceFrames

_SILENCE_CHANCE, _SILENCE_FRAMES = 0.03, 2 * FRAME_RATE_HZ
_SILENCE_BELOW_SPEECH_DB = 6
_MIN_SPEECH_SHARE, _MAX_HESITATION, _MAX_OVERLAP_CHANCE = 0.4, 0.1, 0.3
_MIN_LIKENESS, _SIDE_STEPS, _STEP_FRAMES = 0.35, 12, 10


def uncertain_frames(scene: Scene, voice_frames: VoiceFrames) -> Mask:
    """All but events, clear silence, and one voice that goes on without a pause."""
    nobody, one, two = scene.talker_probabilities.T
    speech = (1 - nobody) * scene.usable
    alone = (one > 0.5).astype(np.float32)
    likeness = scene.spectrogram.map_blocks(
        lambda block: _likeness_across(block, voice_frames, alone)
    )
    steady = (
        (moving_mean(speech, FRAME_RATE_HZ) > _MIN_SPEECH_SHARE)
        & (moving_mean(speech * nobody, 2 * FRAME_RATE_HZ) < _MAX_HESITATION)
        & (moving_mean(two, 10) < _MAX_OVERLAP_CHANCE)
        & (np.concatenate(likeness) > _MIN_LIKENESS)
    )
    return scene.usable & ~_clear_silence(scene, speech) & ~steady


def _clear_silence(scene: Scene, speech: Floats) -> Mask:
    """Noise that is nearly as loud as the speech hides some of it from the sound model."""
    levels_db = scene.peak_levels_db
    speech_db = np.median(levels_db[speech > 0.5]) if (speech > 0.5).any() else -np.inf
    quiet = moving_mean(levels_db, 10) < speech_db - _SILENCE_BELOW_SPEECH_DB
    return quiet & long_runs(moving_mean(speech, 10) < _SILENCE_CHANCE, _SILENCE_FRAMES)


def _likeness_across(block: range, voice_frames: VoiceFrames, alone: Floats) -> Floats:
    """For each frame, the cosine between the voice just before it and the voice just after."""
    first, stop = block.start - _SIDE_STEPS * _STEP_FRAMES, block.stop + _SIDE_STEPS * _STEP_FRAMES
    frames = np.arange(first, stop + -stop % _STEP_FRAMES).reshape(-1, _STEP_FRAMES)
    vectors = voice_frames.read(first, first + frames.size).reshape(*frames.shape, -1)
    steps = (alone.take(frames[:, None], mode="clip") @ vectors)[:, 0, :VOICE_DIMENSIONS]
    sides = unit(sliding_window_view(steps, _SIDE_STEPS, axis=0).sum(axis=2))
    likeness = np.vecdot(sides[:-_SIDE_STEPS], sides[_SIDE_STEPS:])
    return likeness.repeat(_STEP_FRAMES)[: len(block)]
