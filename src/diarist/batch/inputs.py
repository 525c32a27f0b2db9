"""Which recordings a list of files, folders and URLs stands for, and what to call each result."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from diarist.batch.stores import is_url, local_stamp, store_at
from diarist.core.errors import AudioError
from diarist.formats.fields import distinct
from diarist.formats.rttm import as_field
from diarist.runtime.files import STANDARD_INPUT, PathLike, is_hidden, is_media, writable_name


@dataclass(frozen=True)
class Input:
    location: str
    name: str = ""
    """The recording's identity: its path below the folder that was named, without the suffix."""
    stamp: str = ""
    from_folder: bool = False


def find_inputs(locations: Sequence[str], outside: PathLike | None = None) -> list[Input]:
    """Folders are searched, but not their subfolder `outside`, where a run writes its audio."""
    found: dict[str, Input] = {}
    by_folder: dict[str, dict[str, str]] = defaultdict(dict)
    for location in dict.fromkeys(locations):
        store = store_at(location)
        if location == STANDARD_INPUT or not store.is_folder():
            stamp = store.stamps().get("", "") if is_url(location) else local_stamp(Path(location))
            found[location], by_folder[""][location] = Input(location, stamp=stamp), ""
            continue
        # Several folders each keep their own name, so that their trees do not mix.
        top = f"{Path(location).resolve().name}/" if len(locations) > 1 else ""
        left_out = outside and os.path.relpath(outside, location).replace(os.sep, "/") + "/"
        stamps = {
            name: stamp
            for name, stamp in sorted(store.stamps().items())
            if is_media(PurePosixPath(name).name)
            and not is_hidden(name)
            and not (left_out and name.startswith(left_out))
        }
        if not stamps:
            raise AudioError(f"{location}: there are no recordings in this folder")
        for name, stamp in stamps.items():
            place, folder = store.locate(name), top + name.removesuffix(PurePosixPath(name).name)
            found[place] = Input(place, stamp=stamp, from_folder=True)
            by_folder[folder.casefold()][place] = writable_name(folder)
    for folders in by_folder.values():
        for place, stem in zip(folders, result_names(list(folders)), strict=True):
            found[place] = replace(found[place], name=folders[place] + stem)
    return list(found.values())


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
