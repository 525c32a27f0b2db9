"""What the recogniser is given: the turns, on their own sides, without what is not speech."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diarist.audio import Recording
from diarist.audio.track import Track
from diarist.core.arrays import long_runs, moving_mean, runs
from diarist.core.options import ChannelMode
from diarist.core.records import Event, Turn
from diarist.core.units import Floats, Mask, seconds_to_frames
from diarist.detect.scene import EVENT_KINDS, Scene
from diarist.pipeline.scenes import detect_scenes
from diarist.results.diarization import Diarization

_SILENT_LOGIT = -2.5  # the turns outrank the small speech detector, unless it is sure
_MIN_SILENCE_FRAMES = 75  # longer than a pause within a sentence
_MIN_SHARE_AT_HOME = 0.75  # of the speech on a side; with less in its turns, the mix is used


class Utterance(NamedTuple):
    """One speaker's unbroken stretch of frames."""

    first: int
    stop: int
    speaker: str

    @property
    def frame_count(self) -> int:
        return self.stop - self.first


@dataclass(frozen=True, eq=False)
class Side:
    """Arrays have one value a frame."""

    track: Track
    utterances: list[Utterance]
    speech_logits: Floats
    levels_db: Floats
    barred: Mask
    """Music, tones and dead air."""


def find_speech(recording: Recording, result: Diarization, channels: ChannelMode) -> list[Side]:
    turns = [t for t in result if t.end > recording.start and t.start < recording.end]
    if not turns or not recording.sample_count:
        return []
    scenes = detect_scenes(recording, channels)
    if (placed := _place(turns, scenes, insist=channels == "split")) is None:
        scenes, placed = detect_scenes(recording, "mix"), [turns]
    # An event does not say its channel, and one side may speak while the other plays music.
    events = result.events if len(scenes) == 1 else ()
    return [_side(scene, own, events) for scene, own in zip(scenes, placed, strict=True)]


def _frames(span: Turn | Event, scene: Scene) -> slice:
    start = scene.track.recording.start
    return slice(*(max(0, seconds_to_frames(time - start)) for time in (span.start, span.end)))


def _place(turns: list[Turn], scenes: list[Scene], *, insist: bool) -> list[list[Turn]] | None:
    """Each scene's turns, or None if the speakers do not keep to sides."""
    if len(scenes) == 1:
        return [turns]
    index_of = {scene.track.channel: index for index, scene in enumerate(scenes)}
    speech = np.stack([scene.speech() for scene in scenes])
    speech_frames = [speech[:, _frames(turn, scenes[0])].sum(axis=1) for turn in turns]
    totals: dict[str, Floats] = defaultdict(lambda: np.zeros(len(scenes)))
    for turn, frames in zip(turns, speech_frames, strict=True):
        totals[turn.speaker] += frames
    placed: list[list[Turn]] = [[] for _ in scenes]
    covered = np.zeros_like(speech)
    for turn, frames in zip(turns, speech_frames, strict=True):
        home = int(totals[turn.speaker].argmax())
        guess = home if frames[home] >= frames.max() / 3 else int(frames.argmax())
        side = index_of.get(turn.channel, guess)
        placed[side].append(turn)
        covered[side, _frames(turn, scenes[0])] = True
    if insist or all(turn.channel in index_of for turn in turns):
        return placed
    within_turns = speech & covered.any(axis=0)
    kept = (within_turns & covered).sum(axis=1) >= _MIN_SHARE_AT_HOME * within_turns.sum(axis=1)
    return placed if kept.all() else None


def _side(scene: Scene, turns: list[Turn], events: tuple[Event, ...]) -> Side:
    barred = scene.occupied.copy()
    for event in events:
        barred[_frames(event, scene)] |= event.kind.partition(":")[0] in EVENT_KINDS
    logits = moving_mean(scene.speech_logits, 5)
    silent = long_runs((logits < _SILENT_LOGIT) | ~scene.usable, _MIN_SILENCE_FRAMES)
    audible = ~(barred | silent)
    utterances = []
    for turn in Diarization(turns).bridge(0):
        frames = _frames(turn, scene)
        found = (runs(audible[frames]) + frames.start).tolist()
        utterances += [Utterance(first, stop, turn.speaker) for first, stop in found]
    return Side(scene.track, sorted(utterances), logits, scene.peak_levels_db, barred)
