"""`diarist enroll`"""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from diarist.api.enrolment import Enroller
from diarist.batch.engine import process
from diarist.cli.batch import progress_bar
from diarist.cli.console import emit, printable
from diarist.cli.options import Audio, Scheduler, spelt_out
from diarist.core.options import ClipOptions
from diarist.speakers.known import KnownFolder, check_name


@spelt_out("Clips")
def command(
    folder: Path,
    name: str,
    audio: Audio,
    /,
    *,
    result: Path | None = None,
    speaker: str | None = None,
    scheduler: Scheduler = None,
    **options: Unpack[ClipOptions],
) -> int:
    """Introduce a person with clips of their voice.

    Example: `diarist enroll people Ana meeting.m4a --result meeting.json --speaker SPEAKER_01`

    Parameters
    ----------
    folder
        The folder of known speakers; it is made if need be.
    name
        The person's name.
    result
        An earlier result for the recording, to take one speaker from.
    speaker
        That speaker's label in the result.
    """
    name, enroller = check_name(name), Enroller(result=result, speaker=speaker, **options)
    stored: list[Path] = []
    with progress_bar("enrolling") as progress:
        batch = process(
            enroller,
            audio,
            scheduler=scheduler,
            progress=progress,
            on_result=lambda clip: stored.append(enroller.add(clip, KnownFolder(folder), name)),
        )
    emit("".join(f"{printable(str(path))}\n" for path in stored))
    return int(bool(batch.failures))
