"""When the speaker or the setting changes, without knowing who speaks."""

from __future__ import annotations

from typing import Any

from diarist.api.listening import load
from diarist.audio import Recording, Source
from diarist.audio.channels import choose_tracks
from diarist.change.detector import ChangeDetector, Changes, configured
from diarist.settings import Stretch
from diarist.timeline import Change
from diarist.units import Seconds
from diarist.workers import Job, Workers


def find_changes(recording: Recording, detector: ChangeDetector, job: Job) -> Changes:
    return detector(choose_tracks(recording, "mix")[0], job)


def changes(
    source: Source,
    sample_rate: int | None = None,
    *,
    preset: str = "default",
    start: Seconds = 0,
    end: Seconds | None = None,
    threads: int | None = None,
    **options: Any,
) -> tuple[Change, ...]:
    """When the speaker or the setting changes. `options` are the fields of `ChangeDetector`."""
    detector, stretch = configured(preset, **options), Stretch(start=start, end=end)
    return (
        Workers(threads)
        .run(lambda job: find_changes(load(source, sample_rate, stretch, job), detector, job))
        .peaks
    )
