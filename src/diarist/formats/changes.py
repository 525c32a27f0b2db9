"""Lists of changes: a time and a strength each."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from diarist.core.errors import FormatError
from diarist.core.records import Change
from diarist.core.times import parse_time
from diarist.core.units import Seconds
from diarist.formats.fields import data_lines, naming, parse_each
from diarist.formats.json_fields import dump_document, member, parse_json
from diarist.formats.table import Table, write_rows
from diarist.runtime.files import read_text

SUFFIXES = {"tsv": ".tsv", "csv": ".csv", "json": ".json"}
_BARE_ROW = re.compile(r"[\d:.,]+(\s+-?[\d.,]+)?")


def dumps(results: Sequence[tuple[str, Sequence[Change]]], format: str) -> str:
    if format == "json":
        return "".join(
            dump_document({"name": name, "changes": [c._asdict() for c in own]})
            for name, own in results
        )
    rows = [
        (f"{change.time:.3f}", change.strength, name) for name, own in results for change in own
    ]
    if format == "tsv" and len(results) == 1:
        return write_rows((row[:2] for row in rows), "\t")
    return write_rows([("time", "strength", "recording"), *rows], "\t" if format == "tsv" else ",")


def load(path: Path) -> dict[str, list[Seconds]] | None:
    """The times in each recording, or None if the file is not a list of changes."""
    if path.suffix.lower() not in (*SUFFIXES.values(), ".txt"):
        return None
    text = read_text(path)
    with naming(path):
        if path.suffix.lower() == ".json":
            if not isinstance(document := parse_json(text), dict) or "changes" not in document:
                return None
            times = [
                member(change, "time", int, float) for change in member(document, "changes", list)
            ]
            return {member(document, "name", str, required=False) or path.stem: times}
        if path.suffix.lower() != ".csv" and all(
            _BARE_ROW.fullmatch(line) for _, line in data_lines(text)
        ):
            return {
                path.stem: parse_each(data_lines(text), lambda line: parse_time(line.split()[0]))
            }
        try:
            table = Table(text, "time", spans=False)
        except FormatError:
            return None
        found: dict[str, list[Seconds]] = {}
        for name, time in parse_each(
            table, lambda row: (row.get("recording"), table.time(row, "time"))
        ):
            found.setdefault(name or path.stem, []).append(time)
        return found or {path.stem: []}
