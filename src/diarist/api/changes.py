"""When the speaker or the setting changes, without knowing who speaks."""

from __future__ import annotations

from typing import Any

from diarist.api.listening import load
from diarist.audio import Recording, Source
from diarist.audio.channels import choose_tracks
from diarist.change.detector import ChangeDetector, Changes, configured
from diarist.core.options import Stretch
from diarist.core.records import Change
from diarist.core.units import Seconds
from diarist.runtime.workers import Workers


def find_changes(recording: Recording, detector: ChangeDetector) -> Changes:
    return detector(choose_tracks(recording, "mix")[0])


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
        .run(lambda: find_changes(load(source, sample_rate, stretch), detector))
        .peaks
    )
