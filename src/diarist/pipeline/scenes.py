"""From a recording to a scene for each of its tracks, and to its events."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from diarist.audio import Recording
from diarist.audio.channels import choose_tracks
from diarist.core.arrays import long_runs
from diarist.core.options import ChannelMode
from diarist.core.records import Event
from diarist.detect.scene import EVENT_KINDS, MIN_ZERO_FRAMES, Scene, detect_scene, mask_events
from diarist.results.diarization import Diarization
from diarist.runtime.workers import stage


def detect_scenes(
    recording: Recording, channels: ChannelMode = "auto", remove: Collection[str] = EVENT_KINDS
) -> list[Scene]:
    tracks, scenes = choose_tracks(recording, channels) if recording.sample_count else [], []
    for track in tracks:
        with stage(1 / len(tracks)):
            scenes.append(detect_scene(track, remove))
    return scenes


def find_events(
    recording: Recording, channels: ChannelMode, *, show_keys: bool = False
) -> Diarization:
    """A result with no turns."""
    events = events_of(detect_scenes(recording, channels), show_keys=show_keys)
    return empty_result(recording).replace(events=events)


def events_of(scenes: list[Scene], *, show_keys: bool) -> list[Event]:
    """Music and keys on any track, and zeros on all of them, in the file's time."""
    if not scenes:
        return []
    music = np.any([scene.music for scene in scenes], axis=0)
    zeros = long_runs(np.all([scene.zeros for scene in scenes], axis=0), MIN_ZERO_FRAMES)
    events = mask_events(music, "music") + mask_events(zeros, "zeros")
    events += [
        key if show_keys else replace(key, kind="dtmf") for s in scenes for key in s.key_presses()
    ]
    recording = scenes[0].track.recording
    return [Event(recording.time(e.start), recording.time(e.end), e.kind) for e in events]


def empty_result(recording: Recording) -> Diarization:
    path = recording.path
    return Diarization(
        name=recording.name,
        start=recording.start,
        duration=recording.time(recording.end) - recording.start,
        media=path if path and path.stem in recording.name else None,  # not a temporary copy
    )
