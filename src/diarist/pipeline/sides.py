"""Run a method on each side of a recording, with one count of speakers for them all."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from diarist.core.options import ChannelMode, Count
from diarist.detect.scene import Scene
from diarist.methods import Method
from diarist.methods.labels import Labels
from diarist.models.library import Library
from diarist.pipeline.duplicates import duplicates
from diarist.pipeline.scenes import detect_scenes
from diarist.runtime.workers import stage

Sides = list[tuple[Scene, Labels]]


def label_scenes(
    scenes: list[Scene],
    method: Method,
    count: Count,
    library: Library,
    channels: ChannelMode,
    remove: Collection[str],
) -> Sides:
    """Run the method on each track, with the bounds on the count applied to all together."""
    if len(scenes) > 1:
        sides = _label_each(scenes, method, Count(), library, share=0.8)
        speaking = [index for index, (_, labels) in enumerate(sides) if labels.present]
        if len(speaking) == 1 and channels == "auto":  # a whole conversation, beside noise or music
            scene = scenes[speaking[0]]
            scene = replace(scene, track=replace(scene.track, channel=None, muted=None))
            (sides[speaking[0]],) = label_scenes([scene], method, count, library, channels, remove)
            return sides
        if count.least <= len(set(same_people(sides, count.least).values())) <= count.most:
            return sides
        if len(speaking) <= count.most:
            return _meet_count(sides, method, count, library)
        scenes = detect_scenes(scenes[0].track.recording, "mix", remove)
    if method.default_speakers and channels != "split":
        count = Count(*[count.clamp(method.default_speakers)] * 2)
    return _label_each(scenes, method, count, library, share=1)


def _label_each(
    scenes: list[Scene], method: Method, count: Count, library: Library, share: float
) -> Sides:
    sides = []
    for scene in scenes:
        with stage(share / len(scenes)):
            sides.append((scene, method(scene, count, library)))
    return sides


def _meet_count(sides: Sides, method: Method, count: Count, library: Library) -> Sides:
    found = [len(labels.present) for _, labels in sides]
    frames_each = [np.sort(np.bincount(labels.speakers[0] + 1)[1:])[::-1] for _, labels in sides]
    speaking = [index for index, speakers in enumerate(found) if speakers]
    wanted = list(found)
    while sum(wanted) > count.most:  # give up whoever says least
        wanted[
            min(
                (i for i in speaking if wanted[i] > 1),
                key=lambda i: frames_each[i][: wanted[i]][-1],
            )
        ] -= 1
    while speaking and sum(wanted) < count.least:  # split where there is most to split
        wanted[max(speaking, key=lambda i: frames_each[i].sum() / wanted[i])] += 1
    return [
        (scene, labels if speakers == before else method(scene, Count(speakers, speakers), library))
        for (scene, labels), speakers, before in zip(sides, wanted, found, strict=True)
    ]


def same_people(sides: Sides, least: int) -> dict[tuple[int, int], tuple[int, int]]:
    """Each (side, speaker), mapped to one that stands for that person. `least` people remain."""
    person = {(t, s): (t, s) for t, (_, labels) in enumerate(sides) for s in labels.present}
    for a, b in duplicates(sides):
        if len(set(person.values())) > least:
            person = {part: person[a] if who == person[b] else who for part, who in person.items()}
    return person
