"""Rename the speakers of a result or a transcript that is in a file."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from diarist.core.declarations import public
from diarist.core.errors import OptionError
from diarist.formats.renaming import renamed_file
from diarist.runtime.files import PathLike, check_output, identities, write_bytes


@public
def rename(
    source: PathLike, names: Mapping[str, str], output: PathLike, *, overwrite: bool = False
) -> None:
    """Write a copy of a file in which only the speakers' names differ.

    Parameters
    ----------
    names
        Each old name with its new one. Two may swap, and two that get one name are merged.
    output
        It has the source's format, and is never the source itself.
    """
    origin, place = Path(source), Path(output)
    if place.is_dir():
        place /= origin.name
    if place.suffix.lower() != origin.suffix.lower():
        raise OptionError(f"{place}: must end in {origin.suffix} too; convert changes the format")
    check_output(place, overwrite=overwrite, inputs=identities([origin]))
    write_bytes(place, renamed_file(origin, names), overwrite=overwrite)
