"""`diarist rename`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diarist.api.renaming import rename
from diarist.cli.console import emit
from diarist.cli.options import Overwrite
from diarist.core.errors import OptionError
from diarist.formats.renaming import renamed_file
from diarist.runtime.files import names_folder


def command(
    source: Path,
    names: list[str],
    /,
    *,
    output: Annotated[str | None, Parameter(alias="-o")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Rename the speakers of a result or a transcript, and keep everything else in it.

    Example: `diarist rename talk.json SPEAKER_00=Ana "SPEAKER_01=Ben Lu" -o named.json`

    Parameters
    ----------
    source
        A result or a transcript, in any format. It is left as it is.
    names
        OLD=NEW for each speaker. Two may swap, and two that get one name are merged.
    output
        The file to write, in the same format. Otherwise the copy is printed.
    """
    pairs: dict[str, str] = {}
    for word in names:
        old, sign, new = (part.strip() for part in word.partition("="))
        if not (old and sign and new):
            raise OptionError(f"{word!r} is not OLD=NEW, as in SPEAKER_00=Ana")
        if pairs.setdefault(old, new) != new:
            raise OptionError(f"{old!r} is given two names")
    if output is None or output == "-":
        if overwrite:
            raise OptionError("--overwrite goes with -o")
        emit(renamed_file(source, pairs))
    else:
        place = Path(output, source.name) if names_folder(output) else output
        rename(source, pairs, place, overwrite=overwrite)
