"""`diarist events`"""

from __future__ import annotations

from typing import Annotated

from cyclopts import Parameter

from diarist.api.listening import find_events, load
from diarist.audio import Source
from diarist.cli.options import Audio, Output, Threads
from diarist.cli.output import Delivery, Writer, on_workers
from diarist.core.options import Listening
from diarist.formats import events
from diarist.results.diarization import Diarization
from diarist.runtime.workers import Workers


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

    def work(source: Source, name: str) -> Diarization:
        return find_events(load(source, None, settings), settings).replace(name=name)

    delivery = Delivery(audio, output, Writer(events.SUFFIXES, events.dumps))
    delivery.prepare()
    return delivery.run(on_workers(work, Workers(threads)))
