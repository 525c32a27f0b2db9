"""Times as people type and read them."""

from __future__ import annotations

import re

from diarist.core.spans import MAX_SECONDS
from diarist.core.units import Seconds

_TIME = re.compile(
    r"(?:(?:(\d+):)?(\d+):)?([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?) ?s?", re.ASCII
)

_GROUPED = re.compile(r"\d{1,3}([.,' \u00a0\u202f])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")


def parse_time(text: str) -> Seconds:
    """
    >>> [parse_time(text) for text in ("75.5", "75,5", "1:15.5", "0:01:15,5", "1,075.5")]
    [75.5, 75.5, 75.5, 75.5, 1075.5]
    """
    if (
        text.isascii()
        and text.replace(".", "", 1).isdecimal()
        and len(text) < 40
        and (plain := float(text)) <= MAX_SECONDS
    ):
        return round(plain, 9)  # nearly every time in a file, at a fifth of the cost
    text = text.strip()
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not (match := _TIME.fullmatch(text[:40])) or len(text) > 40:
        raise ValueError(f"{text[:40]!r} is not a time in seconds, mm:ss or h:mm:ss")
    seconds = (
        int(match[1] or 0) * 3600 + int(match[2] or 0) * 60 + float(match[3].replace(",", "."))
    )
    if not 0 <= seconds <= MAX_SECONDS:
        raise ValueError(f"the time {text} is not between 0 and {MAX_SECONDS:,} s")
    return abs(round(seconds, 9))


def parse_milliseconds(text: str) -> Seconds:
    """
    >>> [parse_milliseconds(text) for text in ("75500", "75,500", "75 500", "7.55E+04", "75500,0")]
    [75.5, 75.5, 75.5, 75.5, 75.5]
    """
    digits = re.sub(r"(?<=\d)[.,'\s](?=\d{3}\b)", "", text.strip()).replace(",", ".")
    try:
        return parse_time(f"{float(digits) / 1000:.6f}")
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a time in milliseconds") from None


def clock(seconds: Seconds) -> str:
    """
    >>> clock(75.4), clock(3675)
    ('1:15', '1:01:15')
    """
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02d}:{second:02d}" if hours else f"{minute}:{second:02d}"
