"""The turns of every recording in a folder, with one label a person across them all."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from diarist.api.linking import Linker
from diarist.api.pairing import TurnSource
from diarist.api.sources import open_recording
from diarist.audio import Recording, Source
from diarist.batch.engine import Batch, process
from diarist.batch.task import Task
from diarist.core.declarations import picked
from diarist.core.options import DiarizeOptions, VoiceOptions
from diarist.core.records import is_anonymous
from diarist.core.spans import subtract
from diarist.core.units import FRAME_RATE_HZ, Floats
from diarist.formats import json_result
from diarist.methods.labels import NOBODY, Labels
from diarist.pipeline.diarize import Diarized
from diarist.pipeline.naming import speaker_voices
from diarist.pipeline.scenes import detect_scenes
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike
from diarist.runtime.workers import OnProgress, stage


class Series(Task[Diarized]):
    """Each recording's turns and voices are stored by themselves, so that a killed run resumes."""

    def __init__(self, *, result: PathLike | Diarization | None = None, **options: Any) -> None:
        super().__init__({**options, "result": result})
        self.suffixes = {"json": ".json"}
        turns_of = TurnSource(result, options, also=["voice_model"])
        self._given = None if result is None else turns_of
        kind = DiarizeOptions if result is None else VoiceOptions
        self._linker = Linker(**picked(kind, options))
        self._options = turns_of.options

    def check_count(self, recordings: int) -> None:
        if self._given:
            self._given.check_count(recordings)

    def dependencies(self) -> object:
        if self._given:
            self._linker.library.voice()
            return self._given.dependencies(), self._linker.library.weights()
        return self._linker.dependencies()

    def work(self, source: Source, name: str) -> Diarized:
        if not self._given:
            diarized: Diarized = self._linker.work(source, name)
            return diarized
        recording = open_recording(source, None, self._options, name)
        result = self._given(recording).crop(recording.start, recording.end).replace(name=name)
        return Diarized(result, self._voices(recording, result))

    def _voices(self, recording: Recording, result: Diarization) -> dict[str, Floats]:
        """One result's SPEAKER_00 is not another's, so those with no name are listened to."""
        if not (labels := list(filter(is_anonymous, result.speakers))):
            return {}
        with stage(0.3):
            (scene,) = detect_scenes(recording, "mix")
        speakers, spans, overlaps = (
            np.full(scene.frame_count, NOBODY),
            result.spans(),
            result.overlaps(),
        )
        for index, label in enumerate(labels):
            for span in subtract(spans[label], overlaps):
                first, stop = (round((time - recording.start) * FRAME_RATE_HZ) for time in span)
                speakers[first:stop] = index
        speaking = Labels.single(np.where(scene.speech(), speakers, NOBODY), 1)
        with stage(0.6):
            voices = speaker_voices(scene, speaking, self._linker.library.voice())
        rows = zip(labels, voices.rows, strict=False) if voices else ()
        return {label: row for label, row in rows if row.any()}

    def dumps(self, results: Sequence[Diarized], format: str) -> bytes:
        (found,) = results
        voices = {label: row.tolist() for label, row in found.voices.items()}
        return json.dumps(json_result.as_document(found.result) | {"voices": voices}).encode()

    def linked(
        self,
        source: PathLike,
        kept: Path,
        outside: Path,
        scheduler: str | None,
        progress: OnProgress | None,
    ) -> tuple[Mapping[str, Diarization], Batch[Diarized]]:
        """Each file's result. What is stored in the folder `kept` is the caller's to delete."""
        batch = process(
            self,
            source,
            f"{kept}/",
            overwrite=True,
            outside=outside,
            scheduler=scheduler,
            progress=progress,
        )
        done, relabel, results = batch.written | batch.skipped, self._linker.sequence(), {}
        for location in filter(done.__contains__, batch.read):
            document = json.loads(Path(done[location]).read_bytes())
            voices = {name: np.array(row, np.float32) for name, row in document["voices"].items()}
            result = Diarization.of(json_result.from_document(document, ""))
            results[location] = relabel(Diarized(result, voices))
        return results, batch
