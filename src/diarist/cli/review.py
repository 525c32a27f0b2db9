"""`diarist review`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist.api.results import ResultOptions
from diarist.api.review import review
from diarist.batch.stores import standard_input_or
from diarist.cli.batch import progress_bar
from diarist.cli.options import Overwrite, spelt_out


@spelt_out("Diarizing")
def command(
    audio: str,
    result: Path | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    transcript: Path | None = None,
    overwrite: Overwrite = False,
    **options: Unpack[ResultOptions],
) -> None:
    """Make one page, which works from disk, for checking and correcting a result.

    Example: `diarist review meeting.m4a meeting.json -o meeting.html`

    Parameters
    ----------
    audio
        The recording. The page holds a copy, with key tones silenced.
    result
        Its turns. Otherwise it is diarized.
    output
        The page to write.
    transcript
        A transcript to show beside the turns.
    """
    with progress_bar("making the page") as progress:
        review(
            standard_input_or(audio),
            output,
            result,
            transcript=transcript,
            overwrite=overwrite,
            progress=progress,
            **options,
        )
