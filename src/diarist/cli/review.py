"""`diarist review`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diarist.api.review import review
from diarist.cli.options import Diarizing, Overwrite
from diarist.cli.output import audio_source


def command(
    audio: str,
    result: Path | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    transcript: Path | None = None,
    overwrite: Overwrite = False,
    diarizing: Diarizing = Diarizing(),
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
    review(
        audio_source(audio),
        output,
        result,
        transcript=transcript,
        overwrite=overwrite,
        **diarizing.options(),
    )
