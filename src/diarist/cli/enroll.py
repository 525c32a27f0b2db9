"""`diarist enroll`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist.api.enrolment import Enroller, EnrolOptions, enroll_all
from diarist.batch.engine import process
from diarist.batch.stores import standard_input_or
from diarist.cli.batch import progress_bar
from diarist.cli.console import emit, printable
from diarist.cli.options import Scheduler, spelt_out
from diarist.core.errors import OptionError
from diarist.speakers.known import KnownFolder, check_name


@spelt_out("Clips")
def command(
    folder: Path,
    name: str,
    audio: list[str] | None = None,
    /,
    *,
    everybody: Annotated[bool, Parameter(name="--all")] = False,
    result: Path | None = None,
    speaker: str | None = None,
    scheduler: Scheduler = None,
    **options: Unpack[EnrolOptions],
) -> int:
    """Introduce a person with clips of their voice.

    Example: `diarist enroll people Ana meeting.m4a --result meeting.json --speaker SPEAKER_01`

    Parameters
    ----------
    folder
        The folder of known speakers; it is made if need be.
    name
        The person's name. With --all, the recording stands here.
    audio
        Audio or video files, or folders of them; - is standard input.
    everybody
        Enrol everybody named in the result: `enroll people --all talk.wav --result talk.json`.
    result
        An earlier result for the recording, to take one speaker from.
    speaker
        That speaker's label in the result.
    """
    if everybody:
        if audio or not result or speaker or scheduler:
            raise OptionError("--all takes one recording and its --result, and no name or speaker")
        done = enroll_all(folder, standard_input_or(name), result, **options)
        emit("".join(f"{printable(path)}\n" for path in done.written.values()))
        return int(bool(done.failures))
    if not audio:
        raise OptionError("give a name and audio, or --all with a recording and its --result")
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
