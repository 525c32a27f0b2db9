"""`diarist split`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist.api.clipping import Mode
from diarist.api.splitting import SplitOptions, split
from diarist.batch.ledger import FAILURES
from diarist.batch.stores import standard_input_or
from diarist.cli.batch import progress_bar
from diarist.cli.console import report
from diarist.cli.options import Overwrite, Scheduler, spelt_out
from diarist.runtime.files import is_media


@spelt_out("Choosing and diarizing")
def command(
    audio: str,
    result: Path | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    mode: Mode = "joined",
    skip_overlap: bool = False,
    format: str = "wav",
    sample_rate: int | None = None,
    overwrite: Overwrite = False,
    scheduler: Scheduler = None,
    **options: Unpack[SplitOptions],
) -> int:
    """Write each speaker's audio with key tones silenced, or make a dataset of clips.

    With --min-seconds, --max-seconds, --min-confidence or --skip-music it is a dataset, whose
    clips also keep clear of other speakers and are cut at pauses.

    Example: `diarist split podcasts/ -o clips --mode turns --max-seconds 15 --skip-music`

    Parameters
    ----------
    audio
        The recording, or a folder of them, in which a person gets one label throughout.
    result
        Its turns, perhaps with words, or a folder of them. Otherwise it is diarized.
    output
        The folder to write to.
    mode
        A speaker's turns end to end, in place with the others silenced, or a clip a turn.
    skip_overlap
        Leave out what is said while somebody else talks.
    format
        wav or flac.
    sample_rate
        Of the audio written, in hertz. The default is the source's.
    """
    with progress_bar("splitting") as progress:
        written = split(
            standard_input_or(audio),
            output,
            result,
            sample_rate=sample_rate,
            mode=mode,
            skip_overlap=skip_overlap,
            format=format,
            overwrite=overwrite,
            scheduler=scheduler,
            progress=progress,
            **options,
        )
    if not any(is_media(path.name) for path in written):
        report(f"{audio}: there is no speech to keep, so no audio was written")
    return int(output / FAILURES in written)
