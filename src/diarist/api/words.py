"""Give a transcript its speakers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from diarist import formats
from diarist.analysis.attribute import assign_speakers
from diarist.api.results import ResultOptions, check_usable_on_result, gather, narrowed, one_named
from diarist.core.declarations import picked, public
from diarist.core.errors import OptionError
from diarist.core.options import DiarizeOptions
from diarist.formats.tier_roles import TierChoice
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript, as_transcript
from diarist.runtime.files import PathLike
from diarist.runtime.workers import OnProgress

if TYPE_CHECKING:
    from diarist.audio import Source


@public
def attribute(
    transcript: Transcript | PathLike | Mapping[str, Any] | Iterable[Any],
    source: Diarization | Source,
    sample_rate: int | None = None,
    *,
    progress: OnProgress | None = None,
    **options: Unpack[ResultOptions],
) -> Transcript:
    """The transcript with a speaker on every word and segment.

    Parameters
    ----------
    transcript
        A file, a `Transcript`, the dict that Whisper gives, or faster-whisper's segments.
    source
        A result, a file of one, or audio, which is then diarized.
    """
    path = Path(source) if isinstance(source, PathLike) else None
    if not isinstance(source, Diarization) and not (path and formats.format_of(path)):
        from diarist.api.diarizer import diarize

        with TierChoice(options.get("tiers")) as tiers:
            words = as_transcript(transcript, path.stem if path else "", tiers)
        diarizing = picked(DiarizeOptions, options)
        return assign_speakers(words, diarize(source, sample_rate, progress=progress, **diarizing))
    if sample_rate is not None:
        raise OptionError("sample_rate goes only with an array")
    check_usable_on_result(options)
    with TierChoice(options.get("tiers")) as tiers:
        results = gather(source if isinstance(source, Diarization) else path or "", tiers)
        words = as_transcript(transcript, next(iter(results)) if len(results) == 1 else "", tiers)
    result = one_named(results, Path(words.name).stem, path)
    return assign_speakers(words, narrowed(result, options))
