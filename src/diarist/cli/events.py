"""`diarist events`"""

from __future__ import annotations

from typing import Unpack

from diarist.api.events import EventFinder, FindEventsOptions
from diarist.cli.batch import run_task
from diarist.cli.options import Audio, Output, spelt_out


@spelt_out("Audio")
def command(
    audio: Audio, /, *, output: Output = Output(), **options: Unpack[FindEventsOptions]
) -> int:
    """Find music, key presses and dead air. Nothing is downloaded.

    The formats are tsv (start, end and kind), csv, json and rttm.

    Example: `diarist events call.wav`
    """
    return run_task(EventFinder(**options), audio, output, "finding events")
