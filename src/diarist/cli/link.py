"""`diarist link`"""

from __future__ import annotations

from typing import Unpack

from diarist.api.linking import Linker
from diarist.cli.batch import run_task, show_timeline
from diarist.cli.options import Audio, Output, spelt_out
from diarist.core.options import DiarizeOptions


@spelt_out("Diarizing")
def command(
    audio: Audio, /, *, output: Output = Output(), **options: Unpack[DiarizeOptions]
) -> int:
    """Give one person one label across many recordings, without enrolment.

    Example: `diarist link monday.wav tuesday.wav -o linked/`
    """
    return run_task(Linker(**options), audio, output, "linking", show=show_timeline)
