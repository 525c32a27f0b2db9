"""`diarist enroll`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diarist.api.diarizer import Diarizer
from diarist.api.enrolment import enroll_with, speaker_in
from diarist.batch.inputs import find_inputs
from diarist.cli.console import emit, printable, report
from diarist.cli.options import Audio, Threads, VoiceModel
from diarist.cli.output import audio_source
from diarist.core.errors import AudioError, KnownSpeakerError, OptionError
from diarist.core.options import Stretch
from diarist.speakers.known import KnownFolder, check_name


def command(
    folder: Path,
    name: str,
    audio: Audio,
    /,
    *,
    stretch: Annotated[Stretch, Parameter(name="*")] = Stretch(),
    result: Path | None = None,
    speaker: str | None = None,
    voice_model: VoiceModel = None,
    threads: Threads = None,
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
    name, taken_from, places = check_name(name), speaker_in(result, speaker), find_inputs(audio)
    if taken_from and len(places) > 1:
        raise OptionError("--result describes one recording, so give one")
    diarizer, failures = Diarizer(voice_model=voice_model, threads=threads), 0
    for place in places:
        try:
            path = enroll_with(
                diarizer,
                KnownFolder(folder),
                name,
                audio_source(place.location),
                None,
                stretch,
                taken_from,
            )
            emit(f"{printable(str(path))}\n")
        except (AudioError, KnownSpeakerError) as error:
            report(str(error))
            failures += 1
    return int(failures > 0)
