"""Open a recording with a caller's options, and find what is on it besides speakers."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any, TypeVar

from diarist.audio import Recording, Source, load_recording
from diarist.core.errors import OptionError
from diarist.core.options import Listening, Stretch
from diarist.core.records import Event
from diarist.pipeline.scenes import empty_result, events_of, listen
from diarist.results.diarization import Diarization
from diarist.runtime.workers import Workers

Options = TypeVar("Options", bound=Stretch)


def with_options(settings: Options, options: dict[str, Any]) -> Options:
    names = [field.name for field in fields(settings)]
    if unknown := options.keys() - names:
        raise OptionError(f"{min(unknown)!r} is not an option; these are: {', '.join(names)}")
    return replace(settings, **options)


def load(
    source: Source, sample_rate: int | None, stretch: Stretch, *, keep_rate: bool = False
) -> Recording:
    return load_recording(
        source, sample_rate, start=stretch.start, end=stretch.end, keep_rate=keep_rate
    )


def find_events(recording: Recording, settings: Listening) -> Diarization:
    found = events_of(listen(recording, settings), settings)
    return empty_result(recording).replace(events=found)


def events(
    source: Source, sample_rate: int | None = None, *, threads: int | None = None, **options: Any
) -> tuple[Event, ...]:
    """Music, key presses and runs of zeros. `options` are the fields of `Listening`."""
    settings = with_options(Listening(), options)
    return (
        Workers(threads)
        .run(lambda: find_events(load(source, sample_rate, settings), settings))
        .events
    )
