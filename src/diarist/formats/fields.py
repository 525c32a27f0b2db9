"""What the text formats share: lines, times as people type them, and errors that say where."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from diarist.errors import FormatError
from diarist.timeline import MAX_SECONDS, Diarization, Turn
from diarist.units import Seconds

Row = TypeVar("Row")
Parsed = TypeVar("Parsed")

_TIME = re.compile(
    r"(?:(?:(\d+):)?(\d+):)?([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?) ?s?", re.ASCII
)
_GROUPED = re.compile(r"\d{1,3}([.,' \u00a0\u202f])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")


def parse_time(text: str) -> Seconds:
    """
    >>> [parse_time(text) for text in ("75.5", "75,5", "1:15.5", "0:01:15,5", "1,075.5")]
    [75.5, 75.5, 75.5, 75.5, 1075.5]
    """
    text = text.strip()
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not (match := _TIME.fullmatch(text[:40])) or len(text) > 40:
        raise ValueError(f"{text[:40]!r} is not a time in seconds, mm:ss or h:mm:ss")
    seconds = (
        int(match[1] or 0) * 3600 + int(match[2] or 0) * 60 + float(match[3].replace(",", "."))
    )
    if not 0 <= seconds <= MAX_SECONDS:
        raise ValueError(f"the time {text} is not between 0 and {MAX_SECONDS:,} s")
    return abs(round(seconds, 9))


def parse_milliseconds(text: str) -> Seconds:
    """
    >>> [parse_milliseconds(text) for text in ("75500", "75,500", "75 500", "7.55E+04", "75500,0")]
    [75.5, 75.5, 75.5, 75.5, 75.5]
    """
    digits = re.sub(r"(?<=\d)[.,'\s](?=\d{3}\b)", "", text.strip()).replace(",", ".")
    try:
        return parse_time(f"{float(digits) / 1000:.6f}")
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a time in milliseconds") from None


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves Unicode's other separators inside a name."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def data_lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines that are neither blank nor comments."""
    for number, line in enumerate(split_lines(text), 1):
        line = line.strip().lstrip("\ufeff")  # joined files keep each part's byte-order mark
        if line and line[0] not in ";#":
            yield number, line


def parse_each(
    rows: Iterable[tuple[int, Row]], parse: Callable[[Row], Parsed | None], unit: str = "line"
) -> list[Parsed]:
    """Skips what `parse` returns None for, and says where a row is wrong."""
    parsed = []
    for number, row in rows:
        try:
            item = parse(row)
        except ValueError as error:
            raise FormatError(f"{unit} {number}: {error}") from error
        if item is not None:
            parsed.append(item)
    return parsed


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (FormatError, ValueError) as error:
        raise FormatError(f"{path}: {error}") from error


def by_recording(turns: Iterable[tuple[str, Turn]], default_name: str) -> list[Diarization]:
    groups: dict[str, list[Turn]] = {}
    for name, turn in turns:
        groups.setdefault(unicodedata.normalize("NFC", name) or default_name, []).append(turn)
    return [Diarization(found, name=name) for name, found in (groups or {default_name: []}).items()]


def distinct(
    names: Iterable[str], clean: Callable[[str], str], key: Callable[[str], str] = str
) -> dict[str, str]:
    """A cleaned form of each name, numbered where two would otherwise have the same `key`."""
    cleaned = {name: clean(name) for name in names}
    taken: set[str] = set()
    for name, form in sorted(
        cleaned.items(), key=lambda item: item[0] != item[1]
    ):  # unchanged first
        number = 1
        while key(cleaned[name]) in taken:
            number += 1
            cleaned[name] = f"{form}_{number}"
        taken.add(key(cleaned[name]))
    return cleaned
