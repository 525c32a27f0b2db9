"""NIST's segment time marks, read for their turns."""

from __future__ import annotations

from diarist.core.records import Turn
from diarist.core.timeline import Timeline
from diarist.core.times import parse_time
from diarist.formats.fields import by_recording, data_lines, parse_each

_NOT_SPEECH = {"inter_segment_gap", "excluded_region", "ignore_time_segment_in_scoring"}


def read(text: str, name: str) -> list[Timeline]:
    return by_recording(parse_each(data_lines(text), _read_line), name)


def _read_line(line: str) -> tuple[str, Turn] | None:
    fields = line.split()
    if len(fields) < 5:
        raise ValueError("expected file, channel, speaker, start and end")
    if {fields[2].lower(), fields[-1].lower()} & _NOT_SPEECH:
        return None
    return fields[0], Turn(parse_time(fields[3]), parse_time(fields[4]), fields[2])
