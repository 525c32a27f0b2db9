"""`diarist split`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, Unpack

from cyclopts import Parameter

from diarist.api.results import ResultOptions
from diarist.api.splitting import Mode, split
from diarist.batch.stores import standard_input_or
from diarist.cli.batch import progress_bar
from diarist.cli.console import report
from diarist.cli.options import Overwrite, spelt_out


@spelt_out("Diarizing")
def command(
    audio: str,
    result: Path | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    mode: Mode = "joined",
    skip_overlap: bool = False,
    format: Literal["wav", "flac"] = "wav",
    overwrite: Overwrite = False,
    **options: Unpack[ResultOptions],
) -> None:
    """Write each speaker's audio, at the source's rate and with key tones silenced.

    Example: `diarist split interview.wav -o voices --mode turns`

    Parameters
    ----------
    audio
        The recording.
    result
        Its turns. Otherwise it is diarized.
    output
        The folder to write to.
    mode
        A speaker's turns end to end, in place with the others silenced, or a clip a turn.
    skip_overlap
        Leave out what is said while somebody else talks.
    format
        Of the audio written.
    """
    with progress_bar("splitting") as progress:
        written = split(
            standard_input_or(audio),
            output,
            result,
            mode=mode,
            skip_overlap=skip_overlap,
            format=format,
            overwrite=overwrite,
            progress=progress,
            **options,
        )
    if not written:
        report(f"{audio}: nobody speaks, so nothing was written")
