"""A result's events on their own."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from diarist.formats import choose_format, json_result
from diarist.formats.rttm import as_field
from diarist.formats.table import write_rows
from diarist.timeline import Diarization

SUFFIXES = {"tsv": ".tsv", "csv": ".csv", "json": ".json", "rttm": ".rttm"}


def output_format(path: Path | None, requested: str | None) -> str:
    return choose_format(path, requested, SUFFIXES)


def dumps(results: Sequence[Diarization], format: str) -> str:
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
