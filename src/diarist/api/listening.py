"""Open a recording with a caller's options, and find what is on it besides speakers."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any, TypeVar

from diarist.audio import Recording, Source, load_recording
from diarist.errors import OptionError
from diarist.methods import pipeline
from diarist.settings import Listening, Stretch
from diarist.timeline import Diarization, Event
from diarist.workers import Job, Workers

Options = TypeVar("Options", bound=Stretch)


def with_options(settings: Options, options: dict[str, Any]) -> Options:
    names = [field.name for field in fields(settings)]
    if unknown := options.keys() - names:
        raise OptionError(f"{min(unknown)!r} is not an option; these are: {', '.join(names)}")
    return replace(settings, **options)


def load(
    source: Source, sample_rate: int | None, stretch: Stretch, job: Job, *, keep_rate: bool = False
) -> Recording:
    return load_recording(
        source, sample_rate, start=stretch.start, end=stretch.end, job=job, keep_rate=keep_rate
    )


def find_events(recording: Recording, settings: Listening, job: Job) -> Diarization:
    found = pipeline.events_of(pipeline.listen(recording, settings, job), settings)
    return pipeline.empty_result(recording).replace(events=found)


def events(
    source: Source, sample_rate: int | None = None, *, threads: int | None = None, **options: Any
) -> tuple[Event, ...]:
    """Music, key presses and runs of zeros. `options` are the fields of `Listening`."""
    settings = with_options(Listening(), options)
    return (
        Workers(threads)
        .run(lambda job: find_events(load(source, sample_rate, settings, job), settings, job))
        .events
    )
