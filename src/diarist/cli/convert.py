"""`diarist convert`"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diarist.cli.console import write_out
from diarist.cli.options import Overwrite
from diarist.formats.conversion import choose_target, read_file
from diarist.formats.fields import distinct
from diarist.runtime.files import check_output, file_stem, identities, write_bytes


def command(
    source: Path,
    target: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    format: str | None = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert turns or words from one tool's format to another's.

    The suffixes are .json, .rttm, .csv, .tsv, .TextGrid (Praat), .eaf (ELAN), .txt (Audacity)
    and .stm. With words there are also .docx, .html, .md, .srt, .vtt, and .txt as a transcript.

    Example: `diarist convert interview.json interview.TextGrid`

    Parameters
    ----------
    source
        A file of turns, or a transcript.
    target
        The file to write, FOLDER/ for one file a recording, or - for standard output.
    format
        rttm, json, csv, tsv, textgrid, elan, audacity, pyannote or a transcript's, where no
        suffix names it.
    """
    results, place = read_file(source), None if target == "-" else Path(target)
    if place and (place.is_dir() or target.endswith(("/", os.sep))):
        chosen = choose_target(source, results, None, format)
        stems = distinct((result.name for result in results), _relative_stem, str.casefold)
        outputs = [(place / f"{stems[result.name]}{chosen.suffix}", result) for result in results]
        for path, _ in outputs:
            check_output(path, overwrite=overwrite, inputs=identities([source]))
        for path, result in outputs:
            write_bytes(path, chosen.dumps([result]), overwrite=overwrite)
    else:
        data = choose_target(source, results, place, format).dumps(results)
        write_out(data, place, [source], overwrite=overwrite)


def _relative_stem(name: str) -> str:
    """A recording's folders are kept, but none of them can lead out of the target."""
    return "/".join(map(file_stem, name.split("/")))
