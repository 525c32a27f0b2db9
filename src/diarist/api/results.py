"""Find results in files and folders."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias, TypeVar

from diarist import formats
from diarist.core.errors import FormatError
from diarist.formats.rttm import as_field
from diarist.results.diarization import Diarization, load_all
from diarist.runtime.files import PathLike, visible_paths

Results: TypeAlias = Diarization | Iterable[Diarization] | PathLike
Found = TypeVar("Found")


def files_in(place: Path, suffixes: Iterable[str]) -> list[Path]:
    """A file, or a folder's files of the first suffix that has any: a result may be there twice."""
    if not place.is_dir():
        return [place]
    paths = visible_paths(place)
    for suffix in suffixes:
        if found := [path for path in paths if path.suffix.lower() == suffix.lower()]:
            return found
    return []


def by_file_id(
    paths: Iterable[Path], load: Callable[[Path], Iterable[tuple[str, Found]]]
) -> dict[str, Found]:
    gathered: dict[str, Found] = {}
    origins: dict[str, Path] = {}
    for path in paths:
        for name, found in load(path):
            if (name := as_field(name)) in gathered:
                raise FormatError(f"{path}: the recording {name} is also in {origins[name]}")
            gathered[name], origins[name] = found, path
    return gathered


def gather(
    results: Results, load: Callable[[Path], list[Diarization]] = load_all
) -> dict[str, Diarization]:
    """Recordings by their RTTM file id."""
    if isinstance(results, Diarization):
        results = [results]
    if isinstance(results, Iterable) and not isinstance(results, str):
        return by_file_id(
            [Path("the results")], lambda _: ((result.name, result) for result in results)
        )
    paths = files_in(Path(results), (format.suffix for format in formats.FORMATS.values()))
    return by_file_id(paths, lambda path: ((result.name, result) for result in load(path)))


def one_named(results: list[Diarization], name: str, origin: str) -> Diarization:
    """A file's only recording, or else the one with this name."""
    fitting = [r for r in results if len(results) == 1 or as_field(r.name) == as_field(name)]
    if not fitting:
        raise FormatError(f"{origin}: holds {len(results)} recordings, and none is called {name!r}")
    return fitting[0]
