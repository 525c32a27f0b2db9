"""Compare the speakers of a recording with known people, or with those of other recordings."""

from __future__ import annotations

import numpy as np

from diarist.cluster.groups import Groups, reliability
from diarist.core.arrays import takeovers
from diarist.core.units import Floats
from diarist.detect.scene import Scene
from diarist.methods.labels import NOBODY, Labels
from diarist.models.library import Voice
from diarist.runtime.workers import stage
from diarist.speakers.frames import VoiceFrames
from diarist.speakers.segments import (
    builtin_embeddings,
    network_embeddings,
    seconds_of,
    single_speaker_segments,
)

_MAX_SEGMENTS_EACH = 60


def speaker_voices(scene: Scene, labels: Labels, voice: Voice) -> Groups | None:
    """One group for each speaker index, or None if nobody said enough."""
    if labels.voices:
        return labels.voices
    main = labels.speakers[0]
    alone = (main != NOBODY) & (labels.speakers[1:] == NOBODY).all(axis=0)
    changes = np.zeros(len(main), bool)
    changes[takeovers(np.where(alone, main, NOBODY))] = True
    with stage(0.4):
        frames = VoiceFrames(scene.spectrogram)
    found = single_speaker_segments(alone.astype(float), changes, frames)
    segments = []
    for speaker in labels.present:
        own = [segment for segment in found if main[segment.frames[0]] == speaker]
        segments += own[:: len(own) // _MAX_SEGMENTS_EACH + 1]
    if not segments:
        return None
    if voice.network:
        with stage(0.6):
            embeddings = network_embeddings(segments, scene.spectrogram, voice.network)
    else:
        embeddings = builtin_embeddings(segments)
    speakers = main[[segment.frames[0] for segment in segments]]
    return Groups.of_each(embeddings, reliability(seconds_of(segments))).merged(
        speakers, main.max() + 1
    )


def describe_clip(clip: Scene, voice: Voice) -> Floats:
    """One row of `Groups` for a clip of one person, or none if it has no speech."""
    voices = speaker_voices(clip, Labels.single(np.where(clip.speech(), 0, NOBODY), 1), voice)
    return voices.rows if voices else np.zeros((0, 0))
