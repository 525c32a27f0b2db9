"""Open a caller's audio with their options."""

from __future__ import annotations

from dataclasses import replace

from diarist.audio import Recording, Source, load_recording
from diarist.core.options import DecodeOptions, stretch
from diarist.core.units import MAX_RECORDING_SECONDS, Seconds
from diarist.runtime.workers import stage

DECODING_SHARE = 0.1
"""Of the work on a recording, for progress."""


def open_recording(
    source: Source,
    sample_rate: int | None,
    options: DecodeOptions,
    name: str | None = None,
    *,
    keep_rate: bool = False,
    max_seconds: Seconds = MAX_RECORDING_SECONDS,
) -> Recording:
    """A `Recording` is taken to have been opened with these options already."""
    (start, end), streams = stretch(options), options.get("stream")
    with stage(DECODING_SHARE):
        recording = load_recording(
            source,
            sample_rate,
            start=start or 0,  # JSON spells 0.0 otherwise
            end=end,
            streams=None if streams is None else list(streams),
            keep_rate=keep_rate,
            max_seconds=max_seconds,
        )
    return replace(recording, name=name) if name else recording
