"""What is on a recording besides speakers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from diarist.api.sources import DECODING_SHARE, open_recording
from diarist.audio import Source
from diarist.batch.task import Task
from diarist.core.declarations import public, with_defaults
from diarist.core.options import SceneOptions, ThreadOptions, stretch
from diarist.core.records import Event
from diarist.formats import events as event_formats
from diarist.models.builtin import builtin_weights
from diarist.pipeline.scenes import find_events
from diarist.results.diarization import Diarization
from diarist.runtime.workers import OnProgress, stage


class FindEventsOptions(SceneOptions, ThreadOptions, total=False):
    pass


class EventFinder(Task[Diarization]):
    """`events` for `process`. Its results have events and no turns."""

    suffixes = event_formats.SUFFIXES

    @public
    def __init__(self, **options: Unpack[FindEventsOptions]) -> None:
        """Nothing is downloaded."""
        self._options = with_defaults(FindEventsOptions, options)
        stretch(self._options)
        super().__init__(self._options)

    def work(self, source: Source, name: str | None, sample_rate: int | None = None) -> Diarization:
        recording = open_recording(source, sample_rate, self._options, name)
        with stage(1 - DECODING_SHARE):
            return find_events(
                recording, self._options["channels"], show_keys=self._options["show_keys"]
            )

    def dependencies(self) -> object:
        return builtin_weights()

    def dumps(self, results: Sequence[Diarization], format: str) -> bytes:
        return event_formats.dumps(results, format).encode()


@public
def events(
    source: Source,
    sample_rate: int | None = None,
    *,
    progress: OnProgress | None = None,
    **options: Unpack[FindEventsOptions],
) -> tuple[Event, ...]:
    """Music, key presses and runs of zeros.

    >>> import numpy as np
    >>> events(np.zeros(16_000), 16_000)
    (Event(start=0.0, end=1.0, kind='zeros'),)
    """
    finder = EventFinder(**options)
    return finder.workers.run(lambda: finder.work(source, None, sample_rate), progress).events
