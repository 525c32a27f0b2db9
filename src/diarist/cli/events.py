"""`diarist events`"""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter

from diarist.api.diarizer import find_events
from diarist.cli.output import Audio, Delivery, Output, Threads, Writer
from diarist.formats import events
from diarist.settings import Listening
from diarist.workers import Workers


def command(
    audio: Audio,
    /,
    *,
    output: Output = Output(),
    settings: Annotated[Listening, Parameter(name="*")] = Listening(),
    threads: Threads = None,
) -> int:
    """Find music, key presses and dead air. Nothing is downloaded.

    The formats are tsv (start, end and kind), csv, json and rttm.
    Example: `diarist events call.wav`
    """
    writer = Writer(events.output_format, lambda name: f".{name}", events.dumps)
    return Delivery(audio, output, writer).run(
        lambda task, job: find_events(task.source, settings, job).replace(name=task.name),
        Workers(threads),
    )
