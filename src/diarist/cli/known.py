"""`diarist known`"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist.api.enrolment import known_speakers
from diarist.cli.console import emit_table, printable
from diarist.cli.options import spelt_out
from diarist.core.errors import KnownSpeakerError, OptionError
from diarist.core.options import ThreadOptions
from diarist.speakers.known import KnownFolder


@spelt_out("Parameters")
def command(
    folder: Path,
    /,
    *,
    rename: Annotated[
        tuple[str, str] | None, Parameter(help="OLD NEW: give a person another name.")
    ] = None,
    remove: Annotated[
        str | None, Parameter(help="Delete this person's clips, after asking.")
    ] = None,
    yes: Annotated[bool, Parameter(help="Do not ask.")] = False,
    **options: Unpack[ThreadOptions],
) -> None:
    """List the people in a folder of known speakers, or rename or remove one.

    Example: `diarist known people --rename Ana "Ana Lu"`

    Parameters
    ----------
    folder
        The folder of known speakers.
    """
    known = KnownFolder(folder)
    if rename and remove is not None:
        raise OptionError("rename or remove, but not both at once")
    if yes and remove is None:
        raise OptionError("--yes goes with --remove")
    if rename:
        known.rename(*rename)
    elif remove is not None:
        paths = ", ".join(map(str, known.paths_of(remove)))
        if not yes and not _agrees(f"Delete the clips in {printable(paths)} for good?"):
            raise KnownSpeakerError(f"{remove} was not removed; --yes removes without asking")
        known.remove(remove)
    else:
        emit_table(["name", "clips", "speech s"], known_speakers(folder, **options))


def _agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
