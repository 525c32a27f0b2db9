"""`diarist diarize`"""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from diarist.api.diarizer import Diarizer
from diarist.cli.output import TURNS, Audio, Delivery, Output, Threads
from diarist.settings import Settings


def command(
    audio: Audio,
    /,
    *,
    output: Output = Output(),
    settings: Annotated[Settings, Parameter(name="*")] = Settings(),
    method: str = "neural",
    voice_model: str | None = None,
    threads: Threads = None,
) -> int:
    """Find who spoke when.

    A terminal gets a timeline and a pipe gets RTTM.
    Example: `diarist diarize meeting.m4a -o meeting.json`

    Parameters
    ----------
    method
        neural or hdm.
    voice_model
        campplus, builtin or FILE.onnx. The default is campplus, or builtin where it cannot be had.
    """
    diarizer = Diarizer(method=method, voice_model=voice_model, threads=threads, **asdict(settings))
    delivery = Delivery(audio, output, TURNS)
    if delivery.tasks:
        diarizer.load_models()
    return delivery.run(
        lambda task, job: diarizer.run(task.source, job).replace(name=task.name), diarizer.workers
    )
