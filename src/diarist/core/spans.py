"""Stretches of time, and their algebra."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from diarist.core.errors import OptionError
from diarist.core.units import Seconds

Span = tuple[Seconds, Seconds]

MAX_SECONDS = 10_000_000


def check_span(start: Seconds, end: Seconds) -> None:
    if not 0 <= start <= end <= MAX_SECONDS:
        raise OptionError(
            f"times must run forwards from 0 to {MAX_SECONDS:,} s, not {start:g} to {end:g}"
        )


def length(spans: Iterable[Span]) -> Seconds:
    return sum(end - start for start, end in spans)


def join_spans(spans: Iterable[Span], gap: Seconds = 0) -> list[Span]:
    """The union, in order, with gaps of up to `gap` closed."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= gap + 1e-9:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def subtract(spans: Sequence[Span], removed: Sequence[Span]) -> list[Span]:
    """Both are in order, and neither overlaps itself."""
    left = []
    for start, end in spans:
        for low, high in touching(removed, start, end):
            if low > start:
                left.append((start, low))
            start = max(start, high)
        if end > start:
            left.append((start, end))
    return left


def touching(spans: Sequence[Span], start: float, end: float) -> Sequence[Span]:
    return spans[
        bisect_right(spans, start, key=lambda s: s[1]) : bisect_left(spans, end, key=lambda s: s[0])
    ]
