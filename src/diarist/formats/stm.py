"""NIST's segment time marks: a line for each stretch of speech, with its words."""

from __future__ import annotations

import re
from itertools import chain

from diarist.core.records import Turn
from diarist.core.timeline import Timeline
from diarist.core.times import parse_time
from diarist.core.words import Segment, split_words, spoken
from diarist.formats.fields import by_recording, data_lines, distinct, parse_each
from diarist.formats.rttm import as_field

_NOT_SPEECH = {"inter_segment_gap", "excluded_region", "ignore_time_segment_in_scoring"}
_LABELS = re.compile(r"<\S*>")
_ALTERNATIVES = re.compile(r"\{ ([^{}/]*)/[^{}]* \}")  # "@" stands for no word
_UNKNOWN_SPEAKER = "unknown"


def write(result: Timeline) -> str:
    segments = sorted(spoken(result.segments), key=lambda s: s.start)
    names = distinct((s.speaker or _UNKNOWN_SPEAKER for s in segments), as_field)
    recording = re.sub("^#", "_", as_field(result.name))
    lines = []
    for segment in segments:
        text = " ".join(segment.text.split())
        labels = "<o> " if text.startswith("<") else ""  # or the first word would pass for them
        name = names[segment.speaker or _UNKNOWN_SPEAKER]
        lines.append(f"{recording} 1 {name} {segment.start:.3f} {segment.end:.3f} {labels}{text}\n")
    return "".join(lines)


def read(text: str, name: str) -> list[Timeline]:
    return by_recording(chain.from_iterable(parse_each(data_lines(text), _read_line)), name)


def _read_line(line: str) -> list[tuple[str, Turn | Segment]]:
    fields = line.split()
    if len(fields) < 5:
        raise ValueError("expected file, channel, speaker, start and end")
    if {fields[2].lower(), fields[-1].lower()} & _NOT_SPEECH:
        return []
    turn = Turn(parse_time(fields[3]), parse_time(fields[4]), fields[2])
    said = " ".join(fields[6:] if fields[5:] and _LABELS.fullmatch(fields[5]) else fields[5:])
    said = _ALTERNATIVES.sub(lambda match: match[1].replace("@", ""), said)
    words = split_words(" ".join(said.split()), turn.speaker)
    return [(fields[0], turn), (fields[0], Segment(turn.start, turn.end, words, turn.speaker))]
