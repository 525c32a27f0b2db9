"""What surrounds every method: channels and events before it, turns and labels after it."""

from __future__ import annotations

import logging
from collections.abc import Collection
from dataclasses import replace
from itertools import combinations

import numpy as np

from diarist.arrays import long_runs
from diarist.audio import Recording
from diarist.audio.channels import choose_tracks
from diarist.detect.scene import EVENT_KINDS, MIN_ZERO_FRAMES, Scene, mask_events
from diarist.methods import Method
from diarist.methods.labels import NOBODY, Labels
from diarist.models.library import Library
from diarist.settings import Count, Listening, Settings
from diarist.timeline import Diarization, Event, Turn, speaker_label
from diarist.workers import Job

logger = logging.getLogger(__name__)

_SAME_PERSON_COINCIDENCE = 0.5

Heard = list[tuple[Scene, Labels]]


def listen(
    recording: Recording, settings: Listening, job: Job, remove: Collection[str] = EVENT_KINDS
) -> list[Scene]:
    if not recording.sample_count:
        return []
    return [Scene(track, job, remove) for track in choose_tracks(recording, settings.channels)]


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


def label_scenes(
    scenes: list[Scene],
    method: Method,
    settings: Settings,
    library: Library,
    job: Job,
    remove: Collection[str],
) -> Heard:
    """Run the method on each track, with the bounds on the count applied to all together."""
    count = settings.count
    if len(scenes) > 1:
        job.begin_stage(0.5 / len(scenes))
        heard = [(scene, method(scene, Count(), library)) for scene in scenes]
        if sum(bool(labels.present) for _, labels in heard) <= count.most:
            return _meet_count(heard, method, count, library)
        scenes = listen(scenes[0].track.recording, replace(settings, channels="mix"), job, remove)
    if method.default_speakers and settings.channels != "split":
        count = Count(*[count.clamp(method.default_speakers)] * 2)
    job.begin_stage(0.5)
    return [(scene, method(scene, count, library)) for scene in scenes]


def _meet_count(heard: Heard, method: Method, count: Count, library: Library) -> Heard:
    found = [len(labels.present) for _, labels in heard]
    talk = [np.sort(np.bincount(labels.speakers[0] + 1)[1:])[::-1] for _, labels in heard]
    speaking = [index for index, speakers in enumerate(found) if speakers]
    wanted = list(found)
    while sum(wanted) > count.most:  # give up whoever says least
        wanted[
            min((i for i in speaking if wanted[i] > 1), key=lambda i: talk[i][: wanted[i]][-1])
        ] -= 1
    while speaking and sum(wanted) < count.least:  # split where there is most to split
        wanted[max(speaking, key=lambda i: talk[i].sum() / wanted[i])] += 1
    return [
        (scene, labels if speakers == before else method(scene, Count(speakers, speakers), library))
        for (scene, labels), speakers, before in zip(heard, wanted, found, strict=True)
    ]


def _people(heard: Heard, least: int) -> dict[tuple[int, int], tuple[int, int]]:
    """Each (track, speaker), mapped to the first that is the same person.

    Somebody between two microphones is heard on both, and always at the same moments.
    """
    person = {(t, s): (t, s) for t, (_, labels) in enumerate(heard) for s in labels.present}
    for (a, (_, first)), (b, (_, second)) in combinations(enumerate(heard), 2):
        ours, theirs = first.speakers[0] - NOBODY, second.speakers[0] - NOBODY
        together = np.zeros((ours.max() + 1, theirs.max() + 1))
        np.add.at(together, (ours, theirs), 1)
        either = together.sum(axis=1, keepdims=True) + together.sum(axis=0) - together
        for ours_index, theirs_index in np.argwhere(
            (together > _SAME_PERSON_COINCIDENCE * either)[1:, 1:]
        ):
            if len(set(person.values())) > least:
                person[b, theirs_index] = person[a, ours_index]
    return person


def assemble(
    recording: Recording, heard: Heard, settings: Settings
) -> tuple[Diarization, dict[str, list[tuple[int, int]]]]:
    """The result, and for each of its speakers the (track, speaker) pairs that it came from."""
    person = _people(heard, settings.count.least)
    turns: dict[tuple[int, int], list[Turn]] = {}
    for track, (scene, labels) in enumerate(heard):
        for speaker, found in labels.turns(scene, settings).items():
            turns.setdefault(person[track, speaker], []).extend(found)
    in_order = sorted(turns, key=lambda key: min(turn.start for turn in turns[key]))
    names = {key: speaker_label(index) for index, key in enumerate(in_order)}
    result = empty_result(recording).replace(
        turns=(replace(turn, speaker=names[key]) for key in turns for turn in turns[key]),
        events=events_of([scene for scene, _ in heard], settings),
    )
    if len(heard) > 1:
        result = result.bridge(0).exclusive() if settings.exclusive else result.bridge(0)
    if len(result.speakers) < settings.count.least:
        logger.warning(
            "%s: asked for %d speakers, but there is only enough speech for %d",
            *(recording.name, settings.count.least, len(result.speakers)),
        )
    return result, {
        name: [part for part in person if person[part] == key] for key, name in names.items()
    }
