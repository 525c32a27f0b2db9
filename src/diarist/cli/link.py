"""`diarist link`"""

from __future__ import annotations

from diarist.api.diarizer import Diarizer
from diarist.api.tracking import Linker
from diarist.cli.options import Audio, Diarizing, Output
from diarist.cli.output import TURNS, Delivery, on_workers


def command(
    audio: Audio, /, *, output: Output = Output(), diarizing: Diarizing = Diarizing()
) -> int:
    """Give one person one label across many recordings, without enrolment.

    Example: `diarist link monday.wav tuesday.wav -o linked/`
    """
    diarizer = Diarizer(**diarizing.options())
    delivery = Delivery(audio, output, TURNS)
    delivery.prepare()
    if delivery.failures:  # new labels would not agree with those in the files that were kept
        return 1
    linker = Linker(diarizer)
    for item, heard in delivery.results(
        on_workers(lambda source, _: linker.hear(source), diarizer.workers)
    ):
        delivery.deliver(item, linker.relabel(*heard).replace(name=item.name))
    return delivery.finish()
