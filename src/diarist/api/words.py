"""Give a transcript its speakers."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from diarist import formats
from diarist.analysis.attribute import assign_speakers
from diarist.api.results import one_named
from diarist.core.errors import OptionError
from diarist.results.diarization import Diarization, load_all
from diarist.results.transcript import Transcript, load_transcript
from diarist.runtime.files import PathLike

if TYPE_CHECKING:
    from diarist.audio import Source


def attribute(
    transcript: Transcript | PathLike,
    source: Diarization | Source,
    sample_rate: int | None = None,
    **options: Any,
) -> Transcript:
    """The transcript with a speaker on every word and segment.

    `source` is a result, a file of one, or audio, which is diarized with `options`.
    """
    path = Path(source) if isinstance(source, PathLike) else None
    results = [source] if isinstance(source, Diarization) else None
    if path and formats.format_of(path):
        results = load_all(path)
    if results and options.get("known"):
        raise OptionError("known speakers are recognised by voice, so give the audio, not a result")
    name = results[0].name if results and len(results) == 1 else path.stem if path else ""
    words = transcript if isinstance(transcript, Transcript) else load_transcript(transcript, name)
    if results:
        return assign_speakers(words, one_named(results, Path(words.name).stem, str(path)))
    from diarist.api.diarizer import diarize

    assert not isinstance(source, Diarization)
    return assign_speakers(words, diarize(source, sample_rate, **options))
