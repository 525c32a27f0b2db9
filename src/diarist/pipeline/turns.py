"""From each track's labels to one result."""

from __future__ import annotations

import logging
from dataclasses import replace

from diarist.audio import Recording
from diarist.core.options import Settings
from diarist.core.records import Turn, speaker_label
from diarist.pipeline.scenes import empty_result, events_of
from diarist.pipeline.sides import Sides, same_people
from diarist.results.diarization import Diarization

logger = logging.getLogger(__name__)


def assemble(
    recording: Recording, heard: Sides, settings: Settings
) -> tuple[Diarization, dict[str, list[tuple[int, int]]]]:
    """The result, and for each of its speakers the (track, speaker) pairs that it came from."""
    person = same_people(heard, settings.count.least)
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
