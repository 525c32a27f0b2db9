"""`diarist redact`"""

from __future__ import annotations

from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist.api.redaction import AudioFormat, RedactOptions, redactor_for
from diarist.cli.batch import run_task
from diarist.cli.options import Audio, Output, Overwrite, Scheduler, spelt_out
from diarist.core.errors import OptionError


@spelt_out("Redacting")
def command(
    audio: Audio,
    /,
    *,
    output: Annotated[str, Parameter(alias="-o")],
    format: AudioFormat | None = None,
    overwrite: Overwrite = False,
    scheduler: Scheduler = None,
    **options: Unpack[RedactOptions],
) -> int:
    """Write audio again, at the same rate, channels and length, with key tones removed.

    Example: `diarist redact call.wav -o safe.wav --span 1:30-1:45`

    Parameters
    ----------
    output
        A .wav or .flac file, or FOLDER/ for one file a recording.
    format
        Of the files in a folder. The default is wav.
    """
    if output == "-":
        raise OptionError("audio is not printed; give -o a file or a folder")
    redactor = redactor_for(audio[0], output, format, options)
    return run_task(
        redactor,
        audio,
        Output(output=output, overwrite=overwrite, scheduler=scheduler),
        "redacting",
    )
