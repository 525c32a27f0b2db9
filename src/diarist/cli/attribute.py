"""`diarist attribute`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diarist.api.words import attribute
from diarist.cli.console import write_out
from diarist.cli.options import Diarizing, Overwrite
from diarist.cli.output import audio_source
from diarist.formats import transcripts
from diarist.runtime.files import check_output, identities


def command(
    transcript: Path,
    source: str,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    format: str | None = None,
    overwrite: Overwrite = False,
    diarizing: Diarizing = Diarizing(),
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
        txt, md, json, srt or vtt, where no suffix names it.
    """
    name, inputs = transcripts.output_format(output, format), [transcript, Path(source)]
    if output:
        check_output(output, overwrite=overwrite, inputs=identities(inputs))
    words = attribute(transcript, audio_source(source), **diarizing.options())
    write_out(transcripts.WRITERS[name](words), output, inputs, overwrite=overwrite)
