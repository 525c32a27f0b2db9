"""One upload to one result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np

from diarist.api.diarizer import Diarizer
from diarist.api.sources import open_recording
from diarist.audio import Recording, load_recording
from diarist.core.declarations import picked
from diarist.core.errors import AudioError
from diarist.core.options import RecordingOptions, SpeechOptions, vocabulary_of
from diarist.core.records import speaker_label
from diarist.core.units import Floats, Seconds
from diarist.core.words import Segment
from diarist.page import build_page
from diarist.pipeline.naming import describe_clip
from diarist.pipeline.scenes import detect_scenes
from diarist.pipeline.transcribe import check_request, transcribe_recording
from diarist.results.diarization import Diarization
from diarist.runtime.workers import Job, Workers, stage
from diarist.speakers.people import People, match_threshold
from diarist.web.recognition import Recognition

# Roughly what each takes, in units of the time to diarize; for progress alone.
_TRANSCRIBING_COST, _PAGE_COST = 9, 0.3
_MAX_CLIP_SECONDS = 60  # as much as `enroll` takes from a result


@dataclass(frozen=True)
class Order:
    upload: Path
    name: str
    options: SpeechOptions
    transcribe: bool = False
    review: bool = False
    clips: Mapping[str, list[bytes]] = field(default_factory=dict)
    """People to name in place of the known folder's. They stay in memory, for this order alone."""
    on_turns: Callable[[Diarization], None] = lambda _: None
    on_segment: Callable[[Segment], None] | None = None


@dataclass(frozen=True)
class Engine:
    """The models that every route shares."""

    diarizer: Diarizer
    recognition: Recognition
    max_seconds: Seconds

    def new_job(self) -> Job:
        """With threads of its own, so that nothing queues behind a long recording."""
        return Job(Workers(self.diarizer.workers.threads))

    def check_speech(self, options: SpeechOptions) -> None:
        """Refuse what cannot be transcribed, before any work. It may load the recogniser."""
        check_request(self.recognition.recogniser(), options["language"], vocabulary_of(options))

    def run(self, order: Order) -> tuple[Diarization, bytes | None]:
        """The result, with any words, and any review page. Call it as a job's task."""
        whole = 1 + order.transcribe * _TRANSCRIBING_COST + order.review * _PAGE_COST
        with stage(1 / whole):
            recording, result = self._diarize(order)
        result = result.replace(media=None)  # or ELAN would show the upload's path
        order.on_turns(result)
        if order.transcribe:
            with stage(_TRANSCRIBING_COST / whole):
                result = transcribe_recording(
                    recording,
                    result,
                    self.recognition.recogniser(),
                    channels=order.options["channels"],
                    language=order.options["language"],
                    vocabulary=vocabulary_of(order.options),
                    on_segment=order.on_segment,
                ).timeline()
        if not order.review:
            return result, None
        with stage(_PAGE_COST / whole):
            return result, build_page(recording, result)

    def removed(self, result: Diarization) -> set[str]:
        """Those whom a result names, but who have since left the known folder."""
        people = self.diarizer.people if result.match_scores else None
        return result.match_scores.keys() - people.rows.keys() if people else set()

    def without_removed(self, result: Diarization) -> Diarization:
        if not (removed := self.removed(result)):
            return result
        free = (label for label in map(speaker_label, count()) if label not in result.speakers)
        scores = {name: s for name, s in result.match_scores.items() if name not in removed}
        labels = {name: next(free) for name in result.speakers if name in removed}
        return result.replace(match_scores=scores).rename(labels)

    def _diarize(self, order: Order) -> tuple[Recording, Diarization]:
        with stage(0):
            people = self._people_of(order.clips) if order.clips else None
        options = picked(RecordingOptions, order.options)
        try:
            recording = open_recording(
                order.upload, None, options, order.name, max_seconds=self.max_seconds
            )
        except AudioError as error:  # the client has no business with our paths
            raise type(error)(str(error).replace(str(order.upload), order.name)) from error
        if people:
            return recording, self.diarizer.diarized(recording, options).named(
                people, one_each=True
            )
        return recording, self.diarizer(recording, **options)

    def _people_of(self, clips: Mapping[str, list[bytes]]) -> People:
        voice = self.diarizer.library.voice()

        def describe(name: str, clip: bytes) -> Floats:
            try:
                recording = load_recording(clip, max_seconds=_MAX_CLIP_SECONDS)
            except AudioError as error:
                cause = str(error).removeprefix("audio: ")
                raise AudioError(f"the reference for {name!r}: {cause}") from error
            for scene in detect_scenes(recording, "mix"):
                if len(rows := describe_clip(scene, voice)):
                    return rows
            raise AudioError(f"the reference for {name!r} holds too little speech")

        rows = {
            name: np.concatenate([describe(name, clip) for clip in own])
            for name, own in clips.items()
        }
        return People(rows, match_threshold(voice))
