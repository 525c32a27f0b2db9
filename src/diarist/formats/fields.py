"""What the text formats share: lines, times as people type them, and errors that say where."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from diarist.core.errors import FormatError
from diarist.core.records import Turn
from diarist.core.timeline import Timeline

Row = TypeVar("Row")
Parsed = TypeVar("Parsed")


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


def by_recording(turns: Iterable[tuple[str, Turn]], default_name: str) -> list[Timeline]:
    groups: dict[str, list[Turn]] = {}
    for name, turn in turns:
        groups.setdefault(unicodedata.normalize("NFC", name) or default_name, []).append(turn)
    return [Timeline(found, name=name) for name, found in (groups or {default_name: []}).items()]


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
