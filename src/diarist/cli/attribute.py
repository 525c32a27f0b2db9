"""`diarist attribute`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist.api.results import ResultOptions
from diarist.api.words import attribute
from diarist.batch.stores import standard_input_or
from diarist.batch.task import files_behind
from diarist.cli.batch import progress_bar
from diarist.cli.console import write_out
from diarist.cli.options import Overwrite, spelt_out
from diarist.formats import transcripts
from diarist.runtime.files import check_output, identities


@spelt_out("Diarizing")
def command(
    transcript: Path,
    source: str,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    format: str | None = None,
    overwrite: Overwrite = False,
    **options: Unpack[ResultOptions],
) -> None:
    """Put a speaker on every word of a transcript.

    Example: `diarist attribute meeting.srt meeting.m4a --known people -o minutes.md`

    Parameters
    ----------
    transcript
        JSON from Whisper, faster-whisper, whisper.cpp or WhisperX, or SRT, VTT, TSV or CTM.
    source
        The recording, or a result for it.
    output
        The file to write; its suffix picks the format. Otherwise the text is printed.
    format
        txt, md, docx, html, json, csv, srt, vtt, stm, textgrid or elan, where no suffix names it.
    """
    output = None if str(output) == "-" else output
    name, inputs = (
        transcripts.output_format(output, format),
        [transcript, source, *files_behind(options)],
    )
    if output:
        check_output(output, overwrite=overwrite, inputs=identities(inputs))
    with progress_bar("diarizing") as progress:
        words = attribute(transcript, standard_input_or(source), progress=progress, **options)
    write_out(transcripts.dumps(words, name), output, inputs, overwrite=overwrite)
