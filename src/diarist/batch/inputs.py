"""Which recordings a list of files, folders and URLs stands for, and what to call each result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path, PurePosixPath

from diarist.batch.stores import is_url, local_stamp, store_at
from diarist.core.errors import AudioError
from diarist.formats.fields import distinct
from diarist.formats.rttm import as_field
from diarist.runtime.files import is_media, writable_name

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Input:
    location: str
    folder: str = ""
    """Where it lies below the folder that was named, ending in `/`; its result goes there too."""
    stamp: str = ""
    name: str = ""
    from_folder: bool = False


def find_inputs(locations: Sequence[str]) -> list[Input]:
    found: list[Input] = []
    for location in dict.fromkeys(locations):
        store = store_at(location)
        if location == STANDARD_INPUT or not store.is_folder():
            found.append(
                Input(
                    location,
                    stamp=store.stamps().get("", "")
                    if is_url(location)
                    else local_stamp(Path(location)),
                )
            )
            continue
        # Several folders each keep their own name, so that their trees do not mix.
        top = [Path(location).resolve().name] if len(locations) > 1 else []
        before = len(found)
        for name, stamp in sorted(store.stamps().items()):
            *folders, file = PurePosixPath(name).parts
            if is_media(file) and not any(folder.startswith((".", "/")) for folder in folders):
                found.append(
                    Input(
                        store.locate(name),
                        "".join(f"{f}/" for f in top + folders),
                        stamp,
                        from_folder=True,
                    )
                )
        if len(found) == before:
            raise AudioError(f"{location}: there are no recordings in this folder")
    names: dict[str, str] = {}
    for _, group in groupby(sorted(found, key=_folder_key), _folder_key):
        places = [item.location for item in group]
        names |= zip(places, result_names(places), strict=True)
    return list(
        {item.location: replace(item, name=names[item.location]) for item in found}.values()
    )


def _folder_key(item: Input) -> str:
    return item.folder.casefold()


def result_names(locations: Sequence[str]) -> list[str]:
    """Each file's stem, lengthened with its suffix or folder where two would be taken for one."""

    def key(name: str) -> str:
        return as_field(name).casefold()

    paths = [
        Path("stdin" if location == STANDARD_INPUT else location).absolute()
        for location in locations
    ]
    names = [path.stem for path in paths]
    for longer in ("{0.name}", "{0.parent.name}_{0.stem}", "{0.parent.name}_{0.name}"):
        uses = Counter(map(key, names))
        names = [
            longer.format(p) if uses[key(n)] > 1 else n for p, n in zip(paths, names, strict=True)
        ]
    wanted = {place: writable_name(name) for place, name in zip(locations, names, strict=True)}
    unique = distinct(wanted, wanted.__getitem__, key)
    return [unique[location] for location in locations]
