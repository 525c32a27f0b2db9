"""A call centre's own table about its calls, as a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
import logging
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import product
from pathlib import Path
from statistics import median_low
from typing import Any

from diarist.core.errors import FormatError
from diarist.formats import format_of
from diarist.formats.fields import naming
from diarist.formats.rttm import as_field
from diarist.formats.table import as_typed
from diarist.runtime.files import is_media, read_text

logger = logging.getLogger(__name__)

_Line = tuple[int, list[str]]

# More digits, or a zero or plus in front, make a telephone number or an identifier.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,8})(?:[.,]\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_DAY_FORMS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y")
_CLOCK_FORMS = ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_FIRST_YEAR = 1900  # of a spreadsheet's calendar
_NO_VALUE = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
_SAMPLE_CHARACTERS = 1 << 16


class Metadata:
    """One column names the files; it is the one that names the most."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise FormatError(f"{path}: save the metadata as CSV in UTF-8")
        text = read_text(path)
        with naming(path):
            self._delimiter = max(",;\t|", key=lambda mark: _fit(text[:_SAMPLE_CHARACTERS], mark))
            self.titles, self._lines = _under_header(_lines(text, self._delimiter, strict=True))

    def rows_for(self, calls: Sequence[str]) -> list[dict[str, Any]]:
        """Each call's other columns, typed. A call that has no row has None in them."""
        key, found = self.match(calls)
        if missing := [call for call, row in zip(calls, found, strict=True) if row is None]:
            logger.warning(
                "%s: has no row for %d of the calls, such as %s",
                *(self.path, len(missing), missing[0]),
            )
        columns = {
            title: _typed([row[index] if row else "" for row in found], self._delimiter)
            for index, title in enumerate(self.titles)
            if index != key
        }
        return [{title: own[i] for title, own in columns.items()} for i in range(len(calls))]

    def match(self, calls: Sequence[str]) -> tuple[int, list[list[str] | None]]:
        """The column of file names, and each call's cells."""
        calls_for = _finder(calls)

        def worth(column: int) -> tuple[int, int]:
            cells = {row[column] for _, row in self._lines}
            named = {index for cell in cells for index in calls_for(cell)}
            return len(named), sum(map(is_media, cells))

        key = max(range(len(self.titles)), key=worth)
        found: dict[int, _Line] = {}
        for number, row in self._lines:
            if len(named := calls_for(row[key])) > 1:
                raise FormatError(
                    f"{self.path}: line {number}: {row[key]!r} could be {calls[named[0]]} or"
                    f" {calls[named[1]]}; give its folder too"
                )
            if named and (first := found.setdefault(named[0], (number, row)))[1] != row:
                raise FormatError(
                    f"{self.path}: lines {first[0]} and {number} differ about {calls[named[0]]}"
                )
        if not found:
            raise FormatError(f"{self.path}: no column holds a call's name, such as {calls[0]}")
        return key, [found[index][1] if index in found else None for index in range(len(calls))]


def _lines(text: str, delimiter: str, *, strict: bool = False) -> list[_Line]:
    # A quote that is never closed would swallow the rows after it.
    text = re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', text)
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        rows = [(reader.line_num, [as_typed(cell) for cell in row]) for row in reader]
    except csv.Error as error:
        raise FormatError(f"line {reader.line_num}: {error}") from error
    return [(number, row) for number, row in rows if any(row)]


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """The right delimiter cuts the most lines, and into the most cells."""
    widths = [len(row) for _, row in _lines(text, delimiter) if len(row) > 1]
    return len(widths), min(widths, default=0)


def _under_header(lines: list[_Line]) -> tuple[list[str], list[_Line]]:
    """Titles and notes above the header fill fewer cells than the rows do."""
    filled = [sum(map(bool, row)) for _, row in lines]
    usual = max(2, median_low(filled[len(filled) // 2 :] or [0]) - 1)
    if (top := next((i for i, count in enumerate(filled[:-1]) if count >= usual), None)) is None:
        raise FormatError("it needs a header, then a row for each call, in two columns or more")
    if filled[top + 1] > filled[top] and len(set(lines[top][1]) - {""}) <= 2 < filled[top + 1]:
        top += 1  # such as "Exported, 5 May"
    header = lines[top][1]
    rows = [(number, row) for number, row in lines[top + 1 :] if row != header]
    if any(map(is_media, header)):
        raise FormatError(f"line {lines[top][0]}: a header must name the columns, before any call")
    for number, row in rows:
        if any(row[len(header) :]):
            raise FormatError(f"line {number}: more cells than the header has; is one unquoted?")
        row += [""] * (len(header) - len(row))
    used = [i for i, title in enumerate(header) if title or any(row[i] for _, row in rows)]
    titles = [" ".join(header[i].split()) or f"column {i + 1}" for i in used]
    for title, count in Counter(title.casefold() for title in titles).items():
        if count > 1:
            raise FormatError(f"{count} columns are called {title!r}")
    return titles, [(number, [row[i] for i in used]) for number, row in rows]


def _endings(name: str) -> list[str]:
    """The whole path, and then with fewer and fewer folders."""
    parts = as_field(unicodedata.normalize("NFC", name)).casefold().replace("\\", "/").split("/")
    return ["/".join(parts[index:]) for index in range(len(parts))]


def _finder(calls: Sequence[str]) -> Callable[[str], list[int]]:
    """The calls that a cell could name, with or without its folders and its suffix."""
    whole, ending, numbered = (defaultdict[str, list[int]](list) for _ in range(3))
    for index, call in enumerate(calls):
        endings = _endings(call)
        whole[endings[0]].append(index)
        for shorter in endings[1:]:
            ending[shorter].append(index)
        if endings[-1].isdecimal():  # a spreadsheet makes 1 of 0001
            numbered[endings[-1].lstrip("0") or "0"].append(index)

    def find(cell: str) -> list[int]:
        spellings = [_endings(cell)] if cell else []
        if "." in cell and (is_media(f"a{cell}") or format_of(Path(cell))):
            spellings.append(_endings(os.path.splitext(cell)[0]))
        for endings in spellings:
            longest = next((whole[name] for name in endings if name in whole), [])
            if found := whole.get(endings[0]) or ending.get(endings[0]) or longest:
                return found
        return numbered.get(cell, [])

    return find


def _typed(cells: list[str], delimiter: str) -> list[Any]:
    """Numbers or dates if the whole column is beyond doubt so; otherwise the text as it is."""
    given = {cell for cell in cells if cell.casefold() not in _NO_VALUE}
    values: dict[str, Any] = {cell: cell for cell in cells if cell}
    if given and all(map(_NUMBER.fullmatch, given)):
        marks = {mark for cell in given for mark in ".," if mark in cell}
        telling = [c for c in given if re.search("[.,]", c) and not _MAYBE_THOUSANDS.fullmatch(c)]
        if not marks or (len(marks) == 1 and (telling or (marks, delimiter) == ({"."}, ","))):
            values = {c: float(c.replace(",", ".")) if marks else int(c) for c in given}
    elif given:
        values = _dates(given) or values
    return [values.get(cell) for cell in cells]


def _dates(cells: set[str]) -> dict[str, date]:
    """Empty unless they all fit one form and no other, as 01/02/2026 alone does not."""
    readings: list[dict[str, date]] = []
    for day, clock in product(_DAY_FORMS, _CLOCK_FORMS):
        with suppress(ValueError):
            moments = {cell: datetime.strptime(cell, day + clock) for cell in cells}
            if min(moments.values()).year >= _FIRST_YEAR:
                readings.append({c: m if clock else m.date() for c, m in moments.items()})
    return readings[0] if len(readings) == 1 else {}
