"""A recording in, who spoke when out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from diarist.audio import Recording
from diarist.cluster.groups import Groups
from diarist.core.arrays import unit
from diarist.core.options import Count, RecordingOptions
from diarist.core.records import speaker_label
from diarist.core.units import Floats
from diarist.methods import Method
from diarist.models.library import Library
from diarist.pipeline.naming import speaker_voices
from diarist.pipeline.scenes import detect_scenes
from diarist.pipeline.sides import Sides, label_scenes
from diarist.pipeline.turns import Origins, assemble
from diarist.results.diarization import Diarization
from diarist.runtime.workers import stage
from diarist.speakers.people import People


@dataclass(frozen=True)
class Diarized:
    result: Diarization
    voices: Mapping[str, Floats]
    """A row of `Groups` for each speaker who said enough."""

    def named(self, people: People, *, one_each: bool, strangers: str | None = None) -> Diarization:
        """The rest are numbered afresh, or all get the label `strangers`."""
        matches = people.match(self.voices, one_each=one_each)
        unknown = [speaker for speaker in self.result.speakers if speaker not in matches]
        names = {
            speaker: strangers or speaker_label(index) for index, speaker in enumerate(unknown)
        }
        names |= {speaker: name for speaker, (name, _) in matches.items()}
        return self.result.rename(names).replace(match_scores=dict(sorted(matches.values())))


def diarize_recording(
    recording: Recording,
    method: Method,
    library: Library,
    options: RecordingOptions,
    *,
    with_voices: bool = False,
) -> Diarized:
    """`options` is complete. A method that loads no model gives voices only `with_voices`."""
    models, channels, remove = method.models(library), options["channels"], options["remove"]
    with stage(0.15):
        scenes = detect_scenes(recording, channels, remove)
    with stage(0.85):
        sides = label_scenes(scenes, method, Count.of(options), library, channels, remove)
    result, origins = assemble(recording, sides, options)
    if options["channel_names"]:
        result = _with_lone_side(result, sides)
    voices = _voices(sides, origins, library) if with_voices or models else {}
    embeddings = {name: embedding_of(row) for name, row in voices.items()}
    return Diarized(
        result.replace(method=method.name, models=models, embeddings=embeddings), voices
    )


def _with_lone_side(result: Diarization, sides: Sides) -> Diarization:
    """Somebody who talks to a silent line, as to voicemail, is on a side all the same."""
    used = {index for scene, labels in sides if labels.present for index in scene.track.weights}
    if len(result.speakers) != 1 or len(used) != 1 or len(sides[0][0].track.recording.channels) < 2:
        return result
    return result.replace(turns=(replace(turn, channel=min(used) + 1) for turn in result))


def embedding_of(voice: Floats) -> Floats:
    return unit(Groups(voice[None]).sums[0])


def _voices(sides: Sides, origins: Origins, library: Library) -> dict[str, Floats]:
    by_side = [speaker_voices(scene, labels, library.voice()) for scene, labels in sides]
    rows = {
        name: [groups.rows[speaker] for side, speaker in own if (groups := by_side[side])]
        for name, own in origins.items()
    }
    return {name: np.sum(own, axis=0) for name, own in rows.items() if np.any(own)}
