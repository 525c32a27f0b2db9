"""Audacity's label track: start, end and text, separated by tabs."""

from __future__ import annotations

import csv

from diarist.core.records import Turn
from diarist.core.timeline import Timeline
from diarist.core.times import parse_time
from diarist.formats.fields import distinct, parse_each, split_lines

_UNNAMED = "unlabelled"


def write(result: Timeline) -> str:
    names = distinct(result.speakers, lambda name: " ".join(name.split()))
    return "".join(f"{t.start:.6f}\t{t.end:.6f}\t{names[t.speaker]}\n" for t in result)


def read(text: str, name: str) -> list[Timeline]:
    lines = (
        (number, line.strip().lstrip("\ufeff")) for number, line in enumerate(split_lines(text), 1)
    )
    return [Timeline(parse_each(lines, _read_line), name=name)]


def _read_line(line: str) -> Turn | None:
    if not line or line.startswith("\\"):  # the frequency range of the label above
        return None
    if line[0] in ";#" and "\t" not in line:  # a comment, where with cells it would be #DIV/0!
        return None
    fields = line.split(maxsplit=2)
    if line.startswith('"'):  # saved from a spreadsheet that quotes every cell
        fields = next(csv.reader([line[:9999]], delimiter="\t"))
    if len(fields) < 2:
        raise ValueError(
            "expected a start, an end and a speaker's name, as Audacity exports labels"
        )
    name = fields[2].strip() if fields[2:] else ""
    return Turn(parse_time(fields[0]), parse_time(fields[1]), name or _UNNAMED)
