"""What the text formats share: lines, times as people type them, and errors that say where."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from diarist.core.errors import FormatError
from diarist.core.records import Turn
from diarist.core.timeline import Timeline
from diarist.core.words import Segment
from diarist.runtime.files import read_text

Row = TypeVar("Row")
Parsed = TypeVar("Parsed")

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def read_text_or(path: Path, decode: Callable[[bytes], str | None]) -> str:
    """For a format with its own rule for bytes that are not UTF-8. None refuses them."""
    try:
        return read_text(path)
    except FormatError as error:
        cause = error.__cause__
        if not isinstance(cause, UnicodeDecodeError) or cause.encoding != "utf-8":
            raise
        if (text := decode(cause.object)) is None:
            raise
        return text


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves Unicode's other separators inside a name."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def spliced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """
    >>> spliced("one two three", [(8, 13, "3"), (0, 3, "1")])
    '1 two 3'
    """
    pieces, position = [], 0
    for first, stop, new in sorted(edits):
        pieces += [text[position:first], new]
        position = stop
    return "".join([*pieces, text[position:]])


def printable(text: str) -> str:
    """On one line, and with nothing that XML forbids or that a terminal would obey."""
    return _UNPRINTABLE.sub(" ", text)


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
def naming(path: Path | str) -> Iterator[None]:
    try:
        yield
    except (FormatError, ValueError) as error:
        raise FormatError(f"{path}: {error}") from error


def by_recording(items: Iterable[tuple[str, Turn | Segment]], default_name: str) -> list[Timeline]:
    groups: dict[str, list[Turn | Segment]] = {}
    for name, item in items:
        groups.setdefault(unicodedata.normalize("NFC", name) or default_name, []).append(item)
    return [
        Timeline(
            (turn for turn in found if isinstance(turn, Turn)),
            name=name,
            segments=sorted(
                (s for s in found if isinstance(s, Segment) and s.words), key=lambda s: s.start
            ),
        )
        for name, found in (groups or {default_name: []}).items()
    ]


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
