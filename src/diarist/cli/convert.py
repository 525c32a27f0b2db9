"""`diarist convert`"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diarist import formats
from diarist.cli.console import write_out
from diarist.cli.options import Overwrite
from diarist.formats.fields import distinct
from diarist.results.diarization import load_all
from diarist.runtime.files import check_output, file_stem, identities


def command(
    source: Path,
    target: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    format: str | None = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert turns from one tool's format to another's.

    The suffixes are .json, .rttm, .csv, .tsv, .TextGrid (Praat), .eaf (ELAN), .txt (Audacity)
    and, for reading only, .stm.

    Example: `diarist convert interview.json interview.TextGrid`

    Parameters
    ----------
    source
        A file of turns.
    target
        The file to write, FOLDER/ for one file a recording, or - for standard output.
    format
        rttm, json, csv, tsv, textgrid, elan, audacity or pyannote, where no suffix names it.
    """
    results, place = load_all(source), None if target == "-" else Path(target)
    if place and (place.is_dir() or target.endswith(("/", os.sep))):
        name = formats.output_format(None, format)
        stems = distinct((result.name for result in results), file_stem, str.casefold)
        outputs = [(place / f"{stems[r.name]}{formats.WRITABLE[name]}", [r]) for r in results]
        for path, _ in outputs:
            check_output(path, overwrite=overwrite, inputs=identities([source]))
        for path, own in outputs:
            formats.save(own, path, name, overwrite=overwrite)
    else:
        write_out(
            formats.dumps(results, formats.output_format(place, format)),
            place,
            [source],
            overwrite=overwrite,
        )
