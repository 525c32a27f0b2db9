"""`diarist convert`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist.api.converting import Converter, convert
from diarist.api.results import TierOptions
from diarist.cli.console import emit
from diarist.cli.options import Overwrite, spelt_out
from diarist.core.errors import OptionError
from diarist.formats.conversion import read_file
from diarist.formats.tier_roles import TierChoice


@spelt_out("Parameters")
def command(
    source: Path,
    target: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    format: str | None = None,
    media: Path | None = None,
    overwrite: Overwrite = False,
    **options: Unpack[TierOptions],
) -> int:
    """Convert turns or words from one tool's format to another's.

    The suffixes are .json, .rttm, .csv, .tsv, .TextGrid (Praat), .eaf (ELAN), .txt (Audacity)
    and .stm. With words there are also .docx, .html, .md, .srt, .vtt, and .txt as a transcript.

    Example: `diarist convert interview.json interview.TextGrid`

    Parameters
    ----------
    source
        A file of turns, a transcript, or a folder of them.
    target
        The file to write, FOLDER/ for one file a recording, or - for standard output.
    format
        A suffix, or textgrid, elan, audacity or pyannote, where the target's suffix does not say.
    media
        For ELAN, the recording to link, or a folder of them, if it is not beside the file.
    """
    if target != "-":
        batch = convert(source, target, format=format, media=media, overwrite=overwrite, **options)
        return int(bool(batch.failures))
    if source.is_dir():
        raise OptionError(f"{source}: a folder converts to a folder, and cannot be printed")
    with TierChoice(options.get("tiers")) as tiers:
        results = read_file(source, tiers)
    emit(Converter(format, media).as_one(source, results, None))
    return 0
