"""From each track's labels to one result."""

from __future__ import annotations

import logging
from dataclasses import replace

from diarist.audio import Recording
from diarist.core.arrays import fill_gaps, long_runs, runs
from diarist.core.declarations import seconds
from diarist.core.options import Count, RecordingOptions, TurnOptions
from diarist.core.records import Turn, speaker_label
from diarist.core.units import FRAME_RATE_HZ, seconds_to_frames
from diarist.detect.scene import Scene
from diarist.methods.labels import NOBODY, Labels
from diarist.pipeline.scenes import empty_result, events_of
from diarist.pipeline.sides import Sides, same_people
from diarist.results.diarization import Diarization

logger = logging.getLogger(__name__)


Origins = dict[str, list[tuple[int, int]]]
"""For each speaker of a result, the (side, speaker index) pairs that it came from."""


def turns_of(labels: Labels, scene: Scene, options: TurnOptions) -> dict[int, list[Turn]]:
    """Each speaker's turns, in the file's time, with short pauses bridged and short turns gone."""
    exclusive, recording = options["exclusive"], scene.track.recording
    min_pause_frames = seconds_to_frames(seconds(options["min_pause"]))
    min_turn_frames = seconds_to_frames(seconds(options["min_turn"]))
    layers = slice(0, 1 if exclusive else None)
    speakers, confidence = labels.speakers[layers], labels.confidence[layers]
    free, turns = ~scene.occupied, {}
    for speaker in labels.present:
        own = speakers == speaker
        talking = own.any(axis=0) & scene.usable
        bridged = fill_gaps(talking, min_pause_frames)
        for first, stop in runs(bridged & ~talking):
            taken = exclusive and (speakers[0, first:stop] != NOBODY).any()
            bridged[first:stop] = free[first:stop].all() and not taken
        turns[speaker] = [
            Turn(
                recording.time(first / FRAME_RATE_HZ),
                recording.time(stop / FRAME_RATE_HZ),
                str(speaker),
                round(float(confidence[:, first:stop][own[:, first:stop]].mean()), 3),
                scene.track.channel,
            )
            for first, stop in runs(long_runs(bridged, min_turn_frames)).tolist()
        ]
    return {speaker: found for speaker, found in turns.items() if found}


def assemble(
    recording: Recording, sides: Sides, options: RecordingOptions
) -> tuple[Diarization, Origins]:
    """One result, with the speakers numbered in order of first turn. `options` is complete."""
    least = Count.of(options).least
    person = same_people(sides, least)
    turns: dict[tuple[int, int], list[Turn]] = {}
    for side, (scene, labels) in enumerate(sides):
        for speaker, found in turns_of(labels, scene, options).items():
            turns.setdefault(person[side, speaker], []).extend(found)
    in_order = sorted(turns, key=lambda key: min(turn.start for turn in turns[key]))
    names = {key: speaker_label(index) for index, key in enumerate(in_order)}
    result = empty_result(recording).replace(
        turns=(replace(turn, speaker=names[key]) for key in turns for turn in turns[key]),
        events=events_of([scene for scene, _ in sides], show_keys=options["show_keys"]),
    )
    if len(sides) > 1:
        result = result.bridge(0)
    if len(sides) > 1 and options["exclusive"]:  # somebody may lose their first turn, or all
        result = result.exclusive()
        labels_left = {name: speaker_label(index) for index, name in enumerate(result.speakers)}
        names = {key: labels_left[name] for key, name in names.items() if name in labels_left}
        result = result.rename(labels_left)
    if len(result.speakers) < least:
        logger.warning(
            "%s: asked for %d speakers, but there is only enough speech for %d",
            *(recording.name, least, len(result.speakers)),
        )
    origins = {
        name: [part for part in person if person[part] == key] for key, name in names.items()
    }
    return result, origins
