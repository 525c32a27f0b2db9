"""What a transcript holds. It knows no file format."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Self

from diarist.core.records import Turn
from diarist.core.timeline import Timeline
from diarist.core.words import Segment, Word


@dataclass(frozen=True)
class TimedText:
    segments: tuple[Segment, ...]
    name: str = "transcript"
    fields: Mapping[str, Any] = field(default_factory=dict, compare=False)
    language: str | None = None
    diarization: Timeline | None = None
    """The result that the speakers came from, holding these same words."""

    def __post_init__(self) -> None:
        if (result := self.diarization) is not None:
            words = {"segments": self.segments, "language": self.language}
            vars(self)["diarization"] = result.replace(**words)

    @classmethod
    def of(cls, result: Timeline) -> Self:
        """The words that a result holds."""
        return cls(result.segments, result.name, {}, result.language, result)

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}: {len(self.words)} words>"

    @property
    def recording(self) -> str:
        """The recording's name."""
        return PurePath(self.name).stem if self.diarization is None else self.diarization.name

    @property
    def words(self) -> list[Word]:
        return [word for segment in self for word in segment.words]

    def timeline(self) -> Timeline:
        """`diarization`, or failing that a turn for each segment that has a speaker."""
        if self.diarization is not None:
            return self.diarization
        turns = (
            Turn(s.start, s.end, s.speaker)
            for whole in self
            for s in whole.by_speaker()
            if s.speaker
        )
        return Timeline(turns, name=self.recording, segments=self.segments, language=self.language)
