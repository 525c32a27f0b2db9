"""The options that Python and the command share."""

import math
from dataclasses import dataclass
from typing import Literal

from diarist.core.errors import OptionError
from diarist.core.units import Seconds

MAX_SPEAKERS = 200


@dataclass(frozen=True)
class Count:
    """Bounds on the number of speakers."""

    least: int = 0
    most: int = MAX_SPEAKERS

    def clamp(self, count: int) -> int:
        return min(max(count, self.least), self.most)


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """Which part of a recording to use."""

    start: Seconds = 0
    """Begin this many seconds into the file. Times stay those of the file."""
    end: Seconds | None = None
    """Stop this many seconds into the file."""

    def __post_init__(self) -> None:
        check_seconds(start=self.start)
        if self.end is not None and not self.start < self.end < math.inf:
            raise OptionError(
                f"the end ({self.end:g} s) must be after the start ({self.start:g} s)"
            )


@dataclass(frozen=True, kw_only=True)
class Listening(Stretch):
    """How to treat a recording's channels and keys."""

    channels: Literal["auto", "mix", "split"] = "auto"
    """Treat the channels as one signal (mix), as one side each (split), or find out (auto)."""
    show_keys: bool = False
    """Say which telephone keys were pressed. They are often card numbers and PINs."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.channels not in ("auto", "mix", "split"):
            raise OptionError(f"channels must be auto, mix or split, not {self.channels!r}")


@dataclass(frozen=True, kw_only=True)
class Settings(Listening):
    """How many speakers to find, and how to cut their turns."""

    speakers: int | None = None
    """Exactly this many speakers."""
    min_speakers: int | None = None
    """At least this many speakers."""
    max_speakers: int | None = None
    """At most this many speakers."""
    exclusive: bool = False
    """One speaker at a time, with no overlapping turns."""
    min_pause: Seconds = 0.6
    """Bridge a speaker's pauses that are shorter than this many seconds."""
    min_turn: Seconds = 0.1
    """Drop turns that are shorter than this many seconds."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_seconds(min_pause=self.min_pause, min_turn=self.min_turn)
        for name in ("speakers", "min_speakers", "max_speakers"):
            if (value := getattr(self, name)) is not None and value not in range(
                1, MAX_SPEAKERS + 1
            ):
                raise OptionError(f"{name} must be from 1 to {MAX_SPEAKERS}, not {value}")
        if self.count.least > self.count.most:
            raise OptionError("speakers, min_speakers and max_speakers contradict each other")

    @property
    def count(self) -> Count:
        least = max(self.speakers or 0, self.min_speakers or 0)
        return Count(
            int(least), int(min(self.speakers or MAX_SPEAKERS, self.max_speakers or MAX_SPEAKERS))
        )


def check_seconds(**values: Seconds) -> None:
    for name, value in values.items():
        if not 0 <= value <= 1e7:
            raise OptionError(f"{name} must be from 0 to 10,000,000 seconds, not {value:g}")
