"""One upload to one result, on threads of its own so that nothing queues behind a long one."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from diarist import formats
from diarist.api.diarizer import Diarizer
from diarist.api.sources import open_recording
from diarist.core.declarations import with_defaults
from diarist.core.errors import AudioError
from diarist.core.options import MAX_SPEAKERS, RecordingOptions, check_together
from diarist.page import build_page
from diarist.results.diarization import Diarization
from diarist.runtime.workers import Job, Workers

FormatName = Literal["json", "rttm", "csv", "tsv", "textgrid", "elan", "audacity", "pyannote"]
_MEDIA_TYPES = {".json": "application/json", ".csv": "text/csv", ".eaf": "application/xml"}


class Options(BaseModel, extra="forbid"):
    """As in `diarist diarize`."""

    name: str = Field("", max_length=200, description="The recording's name in the result.")
    speakers: int | None = Field(None, ge=1, le=MAX_SPEAKERS)
    min_speakers: int | None = Field(None, ge=1, le=MAX_SPEAKERS)
    max_speakers: int | None = Field(None, ge=1, le=MAX_SPEAKERS)
    exclusive: bool = False
    min_pause: float = Field(0.6, ge=0)
    min_turn: float = Field(0.1, ge=0)
    start: float = Field(0, ge=0)
    end: float | None = Field(None, gt=0)
    channels: Literal["auto", "mix", "split"] = "auto"
    show_keys: bool = False

    def settings(self) -> RecordingOptions:
        options = with_defaults(RecordingOptions, self.model_dump())
        check_together(options)
        return options


class RequestOptions(Options):
    format: FormatName = "json"


class JobOptions(Options):
    review: bool = Field(False, description="Also make the review page, which holds the audio.")


class Work:
    def __init__(self, diarizer: Diarizer, options: Options, max_hours: float) -> None:
        self._diarizer, self._options = diarizer, options
        self._workers = Workers(diarizer.workers.threads)
        self.job = Job(self._workers)
        self._max_seconds = max_hours * 3600

    def run(self, upload: Path, *, review: bool = False) -> tuple[Diarization, bytes | None]:
        def task() -> tuple[Diarization, bytes | None]:
            settings, name = self._options.settings(), self._options.name or "upload"
            try:
                recording = open_recording(
                    upload, None, settings, name, max_seconds=self._max_seconds
                )
            except AudioError as error:  # the client has no business with our paths
                raise type(error)(str(error).replace(str(upload), name)) from None
            result = self._diarizer(recording, **settings)
            return result, build_page(recording, result) if review else None

        return self.job.start(task).result()


def rendered(result: Diarization, format: FormatName) -> tuple[str, str]:
    """The text and its media type."""
    return formats.dumps([result], format), _MEDIA_TYPES.get(formats.WRITABLE[format], "text/plain")
