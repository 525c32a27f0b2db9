"""`diarist track`"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diarist.api.tracking import tracking
from diarist.cli.options import Audio, Output, Threads, VoiceModel
from diarist.cli.output import TURNS, Delivery, on_workers
from diarist.core.options import Settings


def command(
    audio: Audio,
    /,
    *,
    known: Path,
    method: str = "neural",
    output: Output = Output(),
    settings: Annotated[Settings, Parameter(name="*", group="Diarizing")] = Settings(),
    voice_model: VoiceModel = None,
    threads: Threads = None,
) -> int:
    """Follow known people: every speaker is a known name or Other.

    Example: `diarist track news.mp3 --known people -o news.rttm`

    Parameters
    ----------
    known
        A folder of known speakers.
    method
        neural, gaussian, gaussian-paper, fusion or gmm-ubm.
    """
    delivery = Delivery(audio, output, TURNS)
    delivery.prepare()
    tracker = tracking(known, method, voice_model=voice_model, threads=threads, **asdict(settings))
    return delivery.run(
        on_workers(lambda source, name: tracker.run(source).replace(name=name), tracker.workers)
    )
