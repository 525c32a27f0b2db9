"""Who said what, with the ways to and from files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from diarist.core.errors import OptionError
from diarist.core.timed_text import TimedText
from diarist.core.timeline import Timeline
from diarist.formats import transcripts
from diarist.formats.fields import naming
from diarist.formats.tier_roles import TierChoice
from diarist.formats.transcripts import whisper
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike


class Transcript(TimedText):
    """Segments of words, each with its speaker."""

    diarization: Diarization | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.diarization is not None:
            vars(self)["diarization"] = Diarization.of(self.diarization)

    def timeline(self) -> Diarization:
        return Diarization.of(super().timeline())

    def save(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        overwrite: bool = False,
        embeddings: bool = False,
    ) -> None:
        """The suffix picks the format unless `format` does. Only JSON takes `embeddings`."""
        transcripts.save(self, Path(path), format, overwrite=overwrite, embeddings=embeddings)


def load_transcript(
    path: PathLike, recording: str = "", tiers: TierChoice | None = None
) -> Transcript:
    """`recording` picks one out of a file that holds several."""
    return Transcript(**vars(transcripts.read_file(Path(path), recording, tiers)))


def as_transcript(
    given: object, recording: str = "", tiers: TierChoice | None = None
) -> Transcript:
    """From a path, a result with words, Whisper's dict, or faster-whisper's segments.

    Those may come alone or as the `(segments, info)` pair that its `transcribe` returns.

    >>> as_transcript({"segments": [{"start": 0, "end": 1, "text": "Good morning."}]})
    <Transcript 'transcript': 2 words>
    """
    if isinstance(given, Transcript):
        return given
    if isinstance(given, PathLike):
        return load_transcript(given, recording, tiers)
    if isinstance(given, Timeline):
        if given.turns and not given.segments:
            raise OptionError(f"{given.name} holds no words, so it is not a transcript")
        return Transcript.of(given)
    if isinstance(given, tuple) and len(given) == 2 and _is_info(given[1]):
        given = {"segments": given[0], "language": given[1].language}
    if not isinstance(document := _plain(given), dict | list):
        raise OptionError(
            f"a transcript is a path, a result, a dict or segments, not {type(given).__name__}"
        )
    with naming("the transcript"):
        return Transcript(**vars(whisper.from_document(document)))


def _is_info(item: object) -> bool:
    return hasattr(item, "language") and not hasattr(item, "text")


def _plain(value: Any) -> Any:
    """As JSON would hold it."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    for method in ("_asdict", "model_dump", "tolist"):  # named tuples, pydantic and NumPy
        if hasattr(value, method):
            return _plain(getattr(value, method)())
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray):
        return [_plain(item) for item in value]
    return _plain(vars(value)) if getattr(value, "__dict__", None) else str(value)
