"""The plain records of a result: turns, events, notes and changes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from diarist.core.errors import OptionError
from diarist.core.spans import check_span
from diarist.core.units import Seconds

OTHER = "Other"
"""The label, in tracking, of everybody who is not known."""


_ANONYMOUS = re.compile(
    r"(speaker|spk|tier)[ _-]?\d+|speaker[ _-][a-z]|\d\d?|[a-z]|other|unknown|unlabelled",
    re.IGNORECASE,
)


def is_anonymous(label: str) -> bool:
    """Whether it is a tool's numbering, which means nothing outside one recording.

    >>> [is_anonymous(label) for label in ("SPEAKER_01", "spk 2", "B", "Ana", "P07")]
    [True, True, True, False, False]
    """
    return bool(_ANONYMOUS.fullmatch(label))


def speaker_label(index: int) -> str:
    return f"SPEAKER_{index:02d}"


@dataclass(frozen=True, slots=True)
class Turn:
    """One speaker's stretch of speech. `channel` counts from 1, and is None for a mix."""

    start: Seconds
    end: Seconds
    speaker: str
    confidence: float | None = None
    channel: int | None = None

    def __post_init__(self) -> None:
        check_span(self.start, self.end)
        if not isinstance(self.speaker, str) or not self.speaker.strip():
            raise OptionError(
                f"a speaker's name must be text that is not blank, not {self.speaker!r}"
            )

    @property
    def duration(self) -> Seconds:
        return self.end - self.start

    def between(self, start: Seconds, end: Seconds) -> Turn:
        return Turn(start, end, self.speaker, self.confidence, self.channel)


@dataclass(frozen=True, slots=True, order=True)
class Event:
    """Something on the line that is not a speaker: `music`, `dtmf`, `tone` or `zeros`."""

    start: Seconds
    end: Seconds
    kind: str

    def __post_init__(self) -> None:
        check_span(self.start, self.end)

    @property
    def duration(self) -> Seconds:
        return self.end - self.start


@dataclass(frozen=True, slots=True, order=True)
class Note:
    """What an annotator wrote on a tier that is not a speaker's."""

    start: Seconds
    end: Seconds
    tier: str
    text: str

    def __post_init__(self) -> None:
        check_span(self.start, self.end)


class Change(NamedTuple):
    """A moment at which the speaker or the setting changes."""

    time: Seconds
    strength: float
