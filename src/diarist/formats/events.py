"""A result's events on their own."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from diarist.core.records import Event
from diarist.core.timeline import Timeline
from diarist.core.times import parse_time
from diarist.formats import json_result, read_file
from diarist.formats.fields import data_lines, naming, parse_each
from diarist.formats.rttm import as_field
from diarist.formats.table import write_rows
from diarist.formats.tier_roles import TierChoice
from diarist.runtime.files import read_text

SUFFIXES = {"tsv": ".tsv", "csv": ".csv", "json": ".json", "rttm": ".rttm"}


def dumps(results: Sequence[Timeline], format: str) -> str:
    if format == "json":
        return "".join(map(json_result.write, results))
    events = [(result.name, event) for result in results for event in result.events]
    if format == "rttm":
        return "".join(
            f"NON-SPEECH {as_field(name)} 1 {e.start:.3f} {e.duration:.3f} <NA>"
            f" {'music' if e.kind == 'music' else 'other'} {e.kind} <NA> <NA>\n"
            for name, e in events
        )
    rows = [(f"{e.start:.3f}", f"{e.end:.3f}", e.kind, name) for name, e in events]
    if format == "csv":
        return write_rows([("start", "end", "kind", "recording"), *rows])
    return write_rows((row if len(results) > 1 else row[:3] for row in rows), "\t")


def load_with_events(path: Path, tiers: TierChoice | None = None) -> list[Timeline]:
    """A file's results; a single one also gets the events of any `NAME.events.tsv` beside it."""
    results, listing = read_file(path, tiers), path.with_suffix(".events.tsv")
    if len(results) > 1 or not listing.is_file():
        return results
    text = read_text(listing)
    with naming(listing):
        return [results[0].replace(events=parse_each(data_lines(text), _read_event))]


def _read_event(line: str) -> Event | None:
    if len(fields := line.split()) < 3:
        raise ValueError("expected start, end and kind")
    if fields[0].lower() == "start":
        return None
    return Event(parse_time(fields[0]), parse_time(fields[1]), fields[2].lower())
