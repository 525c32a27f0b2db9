"""`diarist diarize`"""

from __future__ import annotations

from diarist.api.diarizer import Diarizer
from diarist.batch.cluster import Cluster
from diarist.cli.options import Audio, Diarizing, Output
from diarist.cli.output import TURNS, Delivery, on_workers


def command(
    audio: Audio,
    /,
    *,
    output: Output = Output(),
    diarizing: Diarizing = Diarizing(),
    scheduler: str | None = None,
) -> int:
    """Find who spoke when.

    A terminal gets a timeline and a pipe gets RTTM. The formats are rttm, json, csv, tsv,
    textgrid, elan, audacity and pyannote. A folder is mirrored, and a second run resumes.

    Example: `diarist diarize meeting.m4a -o meeting.json`

    Parameters
    ----------
    scheduler
        The address of a Dask scheduler whose workers do the diarizing.
    """
    diarizer, delivery = Diarizer(**diarizing.options()), Delivery(audio, output, TURNS)
    if scheduler:
        cluster = Cluster(scheduler, diarizing.options())
        delivery.prepare(lambda: cluster.fingerprint)
        return delivery.run(cluster.run)
    delivery.prepare(diarizer.fingerprint)
    if delivery.inputs:
        diarizer.load()
    return delivery.run(
        on_workers(lambda source, name: diarizer.run(source).replace(name=name), diarizer.workers)
    )
