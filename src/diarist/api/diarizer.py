"""Diarize recordings, or find only their events."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any, TypeVar

from diarist.audio import Recording, Source, load_recording
from diarist.detect.scene import EVENT_KINDS
from diarist.errors import OptionError
from diarist.files import PathLike
from diarist.methods import Method, method_named, pipeline
from diarist.models.library import Library
from diarist.settings import Listening, Settings
from diarist.timeline import Diarization, Event
from diarist.workers import Job, Workers

Options = TypeVar("Options", bound=Listening)


def with_options(settings: Options, options: dict[str, Any]) -> Options:
    names = [field.name for field in fields(settings)]
    if unknown := options.keys() - names:
        raise OptionError(f"{min(unknown)!r} is not an option; these are: {', '.join(names)}")
    return replace(settings, **options)


def load(source: Source, sample_rate: int | None, settings: Listening, job: Job) -> Recording:
    return load_recording(source, sample_rate, start=settings.start, end=settings.end, job=job)


class Diarizer:
    """Holds the models and threads for any number of recordings. Safe to call from many threads.

    `method` is a name or a configured method, `voice_model` is "campplus", "builtin" or an ONNX
    file, and `remove` lists the kinds of event that are kept out of speech. `options` are the
    fields of `Settings`; each call can override them.
    """

    def __init__(
        self,
        *,
        method: str | Method = "neural",
        voice_model: PathLike | None = None,
        threads: int | None = None,
        remove: Collection[str] = EVENT_KINDS,
        **options: Any,
    ) -> None:
        self.settings = with_options(Settings(), options)
        if set(remove) - set(EVENT_KINDS):
            raise OptionError(f"remove must be a list of some of {', '.join(EVENT_KINDS)}")
        self.method = method_named(method) if isinstance(method, str) else method
        self.remove = tuple(remove)
        self.library = Library(voice_model)
        self.workers = Workers(threads)

    def load_models(self) -> tuple[str, ...]:
        """Load the models now rather than at the first call, and name them."""
        return self.method.models(self.library)

    def __call__(
        self, source: Source, sample_rate: int | None = None, **options: Any
    ) -> Diarization:
        settings = with_options(self.settings, options)
        return self.workers.run(lambda job: self.run(source, job, sample_rate, settings))

    def run(
        self,
        source: Source,
        job: Job,
        sample_rate: int | None = None,
        settings: Settings | None = None,
    ) -> Diarization:
        """As a call, but on the current thread and as part of a job that can be watched."""
        settings = settings or self.settings
        recording = load(source, sample_rate, settings, job)
        models = self.load_models()
        scenes = pipeline.listen(recording, settings, job, self.remove)
        heard = pipeline.label_scenes(scenes, self.method, settings, self.library, job, self.remove)
        result, _ = pipeline.assemble(recording, heard, settings)
        return result.replace(method=self.method.name, models=models)


def diarize(source: Source, sample_rate: int | None = None, **options: Any) -> Diarization:
    """Who spoke when in a path, a binary file object, or an array with its `sample_rate`.

    `options` are those of `Diarizer`, which is the better choice for many recordings.
    """
    return Diarizer(**options)(source, sample_rate)


def find_events(
    source: Source, settings: Listening, job: Job, sample_rate: int | None = None
) -> Diarization:
    recording = load(source, sample_rate, settings, job)
    found = pipeline.events_of(pipeline.listen(recording, settings, job), settings)
    return pipeline.empty_result(recording).replace(events=found)


def events(
    source: Source, sample_rate: int | None = None, *, threads: int | None = None, **options: Any
) -> tuple[Event, ...]:
    """Music, key presses and runs of zeros. `options` are the fields of `Listening`."""
    settings = with_options(Listening(), options)
    return Workers(threads).run(lambda job: find_events(source, settings, job, sample_rate)).events
