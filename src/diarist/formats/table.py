"""Turns as CSV or TSV: written for spreadsheets, and read as spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from types import SimpleNamespace
from typing import Literal

from diarist.core.errors import FormatError
from diarist.core.records import Turn
from diarist.core.timeline import Timeline
from diarist.core.times import parse_milliseconds, parse_time
from diarist.core.words import Segment, split_words
from diarist.formats.fields import by_recording, parse_each

_COLUMNS = {
    "start": ("start", "begin", "onset", "from", "tmin"),
    "end": ("end", "stop", "offset", "to", "tmax"),
    "duration": ("duration", "length"),
    "speaker": ("speaker", "speakername", "speakerid", "speakerlabel", "name", "label", "who"),
    "confidence": ("confidence",),
    "channel": ("channel",),
    "recording": ("recording", "file", "fileid", "filename", "uri"),
    "text": ("text",),
    "time": ("time",),
}
_UNITS = re.compile(r"(.+?)(?:time)?(?:in)?(s|secs?|seconds|ms|msec|milliseconds)?")
_MAX_TITLE_ROWS = 50
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def write_rows(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which `read` removes."""
    lines: list[str] = []
    # The writer quotes only the line ends that it uses itself, so it gets both.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter).writerows(
        [as_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    text = "".join(line.removesuffix("\r\n") + "\n" for line in lines)
    return text if text.isascii() else "\ufeff" + text  # without the mark, Excel garbles accents


def write_csv(results: Sequence[Timeline], delimiter: str = ",") -> str:
    """With a column of text, if there are words."""
    rows = (
        (result.name, f"{t.start:.3f}", f"{t.end:.3f}", t.speaker, t.confidence, t.channel, text)
        for result in results
        for t, text in zip(result, result.texts(result), strict=True)
    )
    header = ("recording", "start", "end", "speaker", "confidence", "channel", "text")
    width = None if any(result.segments for result in results) else -1
    return write_rows((row[:width] for row in (header, *rows)), delimiter)


def write_tsv(results: Sequence[Timeline]) -> str:
    return write_csv(results, "\t")


class Table:
    """The rows below the first line that names the `needed` column, and a span if `spans`."""

    def __init__(
        self,
        text: str,
        needed: str,
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL,
        *,
        spans: bool = True,
    ) -> None:
        self.in_milliseconds: set[str] = set()
        self._decimal_marks: set[str] = set()
        for delimiter in ",;\t|":
            self._rows = _numbered_rows(text, delimiter, quoting)
            for line, header in islice(self._rows, _MAX_TITLE_ROWS):
                self.header, self.header_line, self.delimiter = header, line, delimiter
                self.columns = self._find_columns()
                found = self.columns.keys()
                if needed in found and (
                    not spans or ("start" in found and found & {"end", "duration"})
                ):
                    return
        raise FormatError(f"no header row names the columns start, end and {needed}")

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        for number, row in self._rows:
            if any(cell.strip() for cell in row[len(self.header) :]):
                raise FormatError(
                    f"line {number}: more cells than the header has; is a comma unquoted?"
                )
            if row != self.header:
                yield (
                    number,
                    {name: row[i] if i < len(row) else "" for name, i in self.columns.items()},
                )

    def _find_columns(self) -> dict[str, int]:
        titles = [re.sub(r"[^a-z]", "", cell.lower()) for cell in self.header]
        parts = [match.groups() if (match := _UNITS.fullmatch(t)) else ("", "") for t in titles]
        columns: dict[str, int] = {}
        self.in_milliseconds.clear()
        for column, aliases in _COLUMNS.items():
            matches = (i for a in aliases for i, t in enumerate(titles) if a in (t, parts[i][0]))
            if (index := next(matches, None)) is not None:
                columns[column] = index
                if (parts[index][1] or "").startswith("m"):
                    self.in_milliseconds.add(column)
        return columns

    def span(self, row: dict[str, str]) -> tuple[float, float]:
        start = self.time(row, "start")
        return start, self.time(row, "end") if "end" in row else round(
            start + self.time(row, "duration"), 9
        )

    def time(self, row: dict[str, str], column: str) -> float:
        text = row[column]
        if column in self.in_milliseconds:
            return parse_milliseconds(text)
        if mark := re.search(r"[.,](?=\d*\s*$)", text):
            self._decimal_marks.add(mark[0])
            if len(self._decimal_marks) > 1:
                raise ValueError(f"{text!r} is ambiguous: the times mix decimal points and commas")
        return parse_time(text)


def _numbered_rows(
    text: str, delimiter: str, quoting: Literal[0, 3]
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, quoting=quoting, skipinitialspace=True
    )
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield reader.line_num, row
    except csv.Error as error:
        raise FormatError(f"line {reader.line_num}: {error}") from error


def as_typed(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read(text: str, name: str) -> list[Timeline]:
    table = Table(text, "speaker")

    def read_row(row: dict[str, str]) -> list[tuple[str, Turn | Segment]]:
        confidence, channel = (row.get(key, "").strip() for key in ("confidence", "channel"))
        turn = Turn(
            *table.span(row),
            as_typed(row["speaker"]),
            _share(confidence),
            int(channel) if channel.isdecimal() else None,
        )
        words = split_words(as_typed(row.get("text", "")), turn.speaker)
        recording = as_typed(row.get("recording", ""))
        return [(recording, turn), (recording, Segment(turn.start, turn.end, words, turn.speaker))]

    return by_recording(chain.from_iterable(parse_each(table, read_row)), name)


def _share(cell: str) -> float | None:
    if not any(character.isdigit() for character in cell):
        return None
    return parse_time(cell[:-1]) / 100 if cell.endswith("%") else parse_time(cell)
