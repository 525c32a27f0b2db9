"""What the service will take on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from diarist.core.errors import DiaristError, OptionError

IDLE_SECONDS = 30
"""A client that sends nothing for this long is dropped."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    max_upload_mb: float = 2048
    """The largest upload, in megabytes."""
    max_hours: float = 12
    """The longest recording, once decoded."""
    max_requests: int = 16
    """How many recordings are worked on at once while their clients wait."""
    max_jobs: int = 100
    """How many jobs may be waiting or running."""
    max_streams: int = 20
    """How many live streams may be open."""
    keep_hours: float = 24
    """How long a job's result is kept."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < 1e9:
                raise OptionError(f"{name} must be more than 0, not {value}")


class BusyError(DiaristError):
    """The service has all the work of one kind that it will take."""


class Places:
    """A count that refuses, and never waits. Used from the event loop alone."""

    def __init__(self, total: int, what: str) -> None:
        self._total, self._what = total, what
        self.taken = 0

    def check(self) -> None:
        if self.taken >= self._total:
            raise BusyError(
                f"the limit of {self._total} {self._what} at once is reached; try again soon"
            )

    def take(self) -> None:
        self.check()
        self.taken += 1

    def release(self) -> None:
        self.taken -= 1

    @contextmanager
    def one(self) -> Iterator[None]:
        self.take()
        try:
            yield
        finally:
            self.release()
