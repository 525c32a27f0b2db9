"""Make a page for checking and correcting a result."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from diarist.analysis.attribute import assign_speakers
from diarist.api.pairing import paired
from diarist.audio import Source
from diarist.core.errors import OptionError
from diarist.page import build_page
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript, load_transcript
from diarist.runtime.files import PathLike, check_output, identities, write_bytes


def review(
    source: Source,
    page: PathLike,
    result: Diarization | PathLike | None = None,
    *,
    sample_rate: int | None = None,
    transcript: Transcript | PathLike | None = None,
    overwrite: bool = False,
    **options: Any,
) -> None:
    """Write one HTML file that works from disk. Without a `result`, diarize with `options`."""
    path = Path(page)
    if path.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"{path}: the page's name must end in .html")
    inputs = identities(
        Path(place) for place in (source, result, transcript) if isinstance(place, PathLike)
    )
    check_output(path, overwrite=overwrite, inputs=inputs)
    if isinstance(transcript, PathLike):
        transcript = load_transcript(
            transcript, Path(source).stem if isinstance(source, PathLike) else ""
        )
    pair = paired(source, sample_rate, result, options, keep_rate=False)
    words = assign_speakers(transcript, pair.result) if transcript else None
    write_bytes(path, build_page(pair.recording, pair.result, words), overwrite=overwrite)
