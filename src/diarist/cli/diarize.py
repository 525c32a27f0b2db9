"""`diarist diarize`"""

from __future__ import annotations

from typing import Unpack

from diarist.api.diarizer import Diarizer
from diarist.cli.batch import run_task, show_timeline
from diarist.cli.options import Audio, Output, SaveEmbeddings, spelt_out
from diarist.core.options import DiarizeOptions


@spelt_out("Diarizing")
def command(
    audio: Audio,
    /,
    *,
    output: Output = Output(),
    embeddings: SaveEmbeddings = False,
    **options: Unpack[DiarizeOptions],
) -> int:
    """Find who spoke when.

    A terminal gets a timeline and a pipe gets RTTM. The formats are rttm, json, csv, tsv,
    textgrid, elan, audacity and pyannote. A folder is mirrored, and a second run resumes.

    Example: `diarist diarize meeting.m4a -o meeting.json`
    """
    diarizer = Diarizer(save_embeddings=embeddings, **options)
    return run_task(diarizer, audio, output, "diarizing", show=show_timeline)
