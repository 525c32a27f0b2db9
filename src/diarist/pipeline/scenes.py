"""From a recording to a scene for each of its tracks, and to its events."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from diarist.audio import Recording
from diarist.audio.channels import choose_tracks
from diarist.core.arrays import long_runs
from diarist.core.options import Listening
from diarist.core.records import Event
from diarist.detect.scene import EVENT_KINDS, MIN_ZERO_FRAMES, Scene, detect_scene, mask_events
from diarist.results.diarization import Diarization


def listen(
    recording: Recording, settings: Listening, remove: Collection[str] = EVENT_KINDS
) -> list[Scene]:
    if not recording.sample_count:
        return []
    return [detect_scene(track, remove) for track in choose_tracks(recording, settings.channels)]


def events_of(scenes: list[Scene], settings: Listening) -> list[Event]:
    """Music and keys on any track, and zeros on all of them, in the file's time."""
    if not scenes:
        return []
    music = np.any([scene.music for scene in scenes], axis=0)
    zeros = long_runs(np.all([scene.zeros for scene in scenes], axis=0), MIN_ZERO_FRAMES)
    events = mask_events(music, "music") + mask_events(zeros, "zeros")
    events += [
        key if settings.show_keys else replace(key, kind="dtmf")
        for s in scenes
        for key in s.key_presses()
    ]
    recording = scenes[0].track.recording
    return [Event(recording.time(e.start), recording.time(e.end), e.kind) for e in events]


def empty_result(recording: Recording) -> Diarization:
    return Diarization(
        name=recording.name,
        start=recording.start,
        duration=recording.time(recording.end) - recording.start,
    )
