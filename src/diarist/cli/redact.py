"""`diarist redact`"""

from __future__ import annotations

from typing import Annotated, Any, Unpack

from cyclopts import Parameter

from diarist.api.masking import holds_transcripts
from diarist.api.redaction import RedactOptions, redact, redactor_for
from diarist.batch.task import Task
from diarist.cli.batch import run_task
from diarist.cli.options import Audio, Output, Overwrite, Scheduler, spelt_out
from diarist.core.errors import OptionError


@spelt_out("Redacting")
def command(
    audio: Audio,
    /,
    *,
    output: Annotated[str, Parameter(alias="-o")],
    format: str | None = None,
    overwrite: Overwrite = False,
    scheduler: Scheduler = None,
    **options: Unpack[RedactOptions],
) -> int:
    """Write audio again, at the same rate, channels and length, with key tones removed.

    Example: `diarist redact call.wav -o safe.wav --span 1:30-1:45`

    Parameters
    ----------
    output
        A .wav or .flac file, or FOLDER/ for one file a recording. With --numbers, a transcript's
        suffix gives the words with the numbers masked, from audio or from a transcript.
    format
        Of the files in a folder. The default is wav.
    """
    if output == "-":
        raise OptionError("what is redacted is not printed; give -o a file or a folder")
    if any(map(holds_transcripts, audio)):
        if len(audio) > 1:
            raise OptionError("give one transcript, or one folder of them")
        done = redact(
            audio[0], output, format=format, overwrite=overwrite, scheduler=scheduler, **options
        )
        return int(bool(done.failures))
    task: Task[Any] = redactor_for(audio[0], output, format, options)
    place = Output(output=output, format=format, overwrite=overwrite, scheduler=scheduler)
    return run_task(task, audio, place, "redacting")
