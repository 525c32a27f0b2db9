"""`diarist transcribe`"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Unpack

from diarist.api.transcriber import Transcriber, TranscriberOptions
from diarist.batch.inputs import find_inputs
from diarist.cli.batch import run_task
from diarist.cli.console import printable
from diarist.cli.options import Audio, Output, SaveEmbeddings, spelt_out
from diarist.core.errors import OptionError
from diarist.core.times import clock
from diarist.core.words import Segment


@spelt_out("Transcribing")
def command(
    audio: Audio,
    /,
    *,
    output: Output = Output(),
    result: Path | None = None,
    embeddings: SaveEmbeddings = False,
    **options: Unpack[TranscriberOptions],
) -> int:
    """Write down who said what. It needs the transcribe extra.

    The formats are txt, md, docx, html, json, csv, srt, vtt, stm, textgrid and elan. A folder is
    mirrored, and a second run resumes.

    Example: `diarist transcribe meeting.m4a -o minutes.docx --known people`

    Parameters
    ----------
    result
        The recording's turns, or a folder of results, to use in place of diarizing.
    """
    transcriber = Transcriber(result=result, save_embeddings=embeddings, **options)
    printed = output.output in (None, "-")
    single = len(find_inputs(audio)) == 1
    if printed and not single and (output.format or "").lower() not in ("json", "stm"):
        raise OptionError("several transcripts need a folder, as in -o transcripts/")
    if printed and (output.format or "").lower() == "docx" and sys.stdout.isatty():
        raise OptionError("a Word document cannot be shown here; give -o FILE.docx")
    if single and sys.stderr.isatty() and not output.scheduler:
        transcriber.on_segment = _show_line
    shown_already = transcriber.on_segment is not None
    return run_task(
        transcriber, audio, output, "transcribing", show=(lambda _: None) if shown_already else None
    )


def _show_line(segment: Segment) -> None:
    line = f"[{clock(segment.start)}] {segment.speaker}: {segment.text.strip()}"
    print(printable(line), file=sys.stderr)  # the progress bar keeps itself below this stream
