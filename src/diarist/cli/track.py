"""`diarist track`"""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from diarist.api.tracking import Tracker, TrackOptions
from diarist.cli.batch import run_task, show_timeline
from diarist.cli.options import Audio, Output, spelt_out


@spelt_out("Diarizing")
def command(
    audio: Audio, /, *, known: Path, output: Output = Output(), **options: Unpack[TrackOptions]
) -> int:
    """Follow known people: every speaker is a known name or Other.

    Example: `diarist track news.mp3 --known people -o news.rttm`

    Parameters
    ----------
    known
        A folder of known speakers.
    """
    return run_task(Tracker(known=known, **options), audio, output, "tracking", show=show_timeline)
