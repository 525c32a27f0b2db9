"""Find results in files and folders, and match them with recordings."""

from __future__ import annotations

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypedDict, TypeVar

from diarist import formats
from diarist.batch.ledger import FAILURES
from diarist.core.declarations import Option, picked, refuse
from diarist.core.errors import FormatError
from diarist.core.options import DecodeOptions, DiarizeOptions, stretch
from diarist.core.spans import MAX_SECONDS
from diarist.formats.rttm import as_field
from diarist.formats.tier_roles import TierChoice
from diarist.results.diarization import Diarization, load_all
from diarist.runtime.files import PathLike, is_hidden, walk, writable_name

logger = logging.getLogger(__name__)

Results = Diarization | Iterable[Diarization] | PathLike
Found = TypeVar("Found")

RESULT_SUFFIXES = tuple(dict.fromkeys([".json", *(f.suffix for f in formats.FORMATS.values())]))
"""Best first, for a result that is there in several formats."""

_ALSO_OTHER_THINGS = {".json", ".csv", ".tsv", ".txt"}
_OUR_LISTINGS = (FAILURES, ".events.tsv")


class TierOptions(TypedDict, total=False):
    tiers: Annotated[
        str | Collection[str] | None,
        Option(
            None,
            "The tiers of a TextGrid or an ELAN file that are speakers, as in Ana,Ben or 'P*'.",
        ),
    ]


class ResultOptions(TierOptions, DiarizeOptions, total=False):
    """For what takes either a result that is already made, or audio to diarize."""


def _raise(path: Path, error: FormatError) -> None:
    raise error


def read_under(
    place: Path,
    read: Callable[[Path], Iterable[tuple[str, Found]]],
    suffixes: Iterable[str] = RESULT_SUFFIXES,
    on_error: Callable[[Path, FormatError], None] = _raise,
) -> Iterator[tuple[Path, str, Found]]:
    """What a file or a folder holds for each recording, with its file and its identity.

    Where a file is named after its one recording, the identity is its path below the folder.
    Files that differ only in their suffix are one result.
    """
    if not place.is_dir():
        yield from ((place, name, found) for name, found in read(place))
        return
    readable: set[str] = set()
    unreadable: dict[Path, FormatError] = {}
    for stem, paths in _by_stem(place, suffixes).items():
        for path in paths:
            try:
                held = list(read(path))
            except FormatError as error:
                unreadable[path] = error
                continue
            readable.add(path.suffix.lower())
            for name, found in held:
                own = len(held) == 1 and _last_part(name) == _last_part(stem)
                yield path, stem if own else name, found
            break
    for path, cause in unreadable.items():
        # Notes and spreadsheets lie beside results; among results of its kind it is a damaged one.
        if readable and path.suffix.lower() in _ALSO_OTHER_THINGS - readable:
            logger.warning("left out, as it is no result: %s", cause)
        else:
            on_error(path, cause)


def _by_stem(folder: Path, suffixes: Iterable[str]) -> dict[str, list[Path]]:
    rank = {suffix.lower(): place for place, suffix in enumerate(suffixes)}
    groups = defaultdict(list)
    for path in sorted(walk(folder)):
        name = path.relative_to(folder).as_posix()
        if path.suffix.lower() in rank and not is_hidden(name) and not name.endswith(_OUR_LISTINGS):
            groups[writable_name(os.path.splitext(name)[0])].append(path)
    return {stem: sorted(own, key=lambda p: rank[p.suffix.lower()]) for stem, own in groups.items()}


def _last_part(name: str) -> str:
    return as_field(name).rpartition("/")[2]


def by_identity(held: Iterable[tuple[Path, str, Found]]) -> dict[str, Found]:
    """Keyed as RTTM spells a recording's name."""
    gathered: dict[str, Found] = {}
    origins: dict[str, Path] = {}
    for path, name, found in held:
        if (name := as_field(name)) in gathered:
            raise FormatError(f"{path}: the recording {name} is also in {origins[name]}")
        gathered[name], origins[name] = found, path
    return gathered


def named_results(path: Path, tiers: TierChoice | None = None) -> list[tuple[str, Diarization]]:
    return [(result.name, result) for result in load_all(path, tiers)]


def gather(
    results: Results,
    tiers: TierChoice | None = None,
    read: Callable[[Path, TierChoice | None], Iterable[tuple[str, Diarization]]] = named_results,
    suffixes: Iterable[str] = RESULT_SUFFIXES,
) -> dict[str, Diarization]:
    """Recordings by their identity."""
    if isinstance(results, str | os.PathLike):
        return by_identity(read_under(Path(results), lambda path: read(path, tiers), suffixes))
    listed = [results] if isinstance(results, Diarization) else results
    return by_identity((Path("the results"), result.name, result) for result in listed)


def paired_names(wanted: Collection[str], offered: Collection[str]) -> dict[str, str]:
    """Each wanted identity's equal, or else the only one with fewer or more folders before it."""
    pairs = {name: name for name in wanted if name in offered}
    by_last_part = defaultdict(list)
    for name in offered:
        if name not in pairs:
            by_last_part[_last_part(name)].append(name)
    candidates = {
        name: [
            other
            for other in by_last_part[_last_part(name)]
            if name.endswith(f"/{other}") or other.endswith(f"/{name}")
        ]
        for name in wanted
        if name not in pairs
    }
    claims = defaultdict(list)
    for name, others in candidates.items():
        for other in others:
            claims[other].append(name)
    return pairs | {n[0]: o for o, n in claims.items() if len(n) == len(candidates[n[0]]) == 1}


def is_one(origin: object, held: Collection[str]) -> bool:
    """A single recording, which needs no name unless it was found in a folder."""
    return len(held) == 1 and not (isinstance(origin, PathLike) and os.path.isdir(origin))


def one_named(results: Mapping[str, Diarization], name: str, origin: object) -> Diarization:
    """The only recording of a file or a list, or else the one with this identity."""
    if is_one(origin, results):
        return next(iter(results.values()))
    for found in paired_names([as_field(name)], results).values():
        return results[found]
    raise FormatError(f"{origin}: holds {len(results)} recordings, and not one called {name!r}")


def check_usable_on_result(options: Mapping[str, Any], also: Iterable[str] = ()) -> None:
    """Refuse what only diarizing could obey. `also` names the options that the caller uses."""
    stretch(picked(DecodeOptions, options))
    usable = ("start", "end", "exclusive", "threads", *also)
    refuse(
        DiarizeOptions,
        options,
        "for a result that is already made; give only the audio",
        unless=usable,
    )


def narrowed(result: Diarization, options: DiarizeOptions) -> Diarization:
    """A result that is already made, with the options that apply to one."""
    start, end = stretch(options)
    if start or end is not None:
        result = result.crop(start, end or MAX_SECONDS)
    return result.exclusive() if options.get("exclusive") else result
