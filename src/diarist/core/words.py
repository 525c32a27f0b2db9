"""A transcript: segments of words, with whatever else its maker recorded about them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from diarist.core.units import Seconds

# Chinese and Japanese put no spaces between words, so each character stands for one.
_UNSPACED = "\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_WORD = re.compile(rf"\s*(?:[{_UNSPACED}][^\w\s]*|[^\s{_UNSPACED}]+)")
_JOINS_WITHOUT_SPACE = re.compile(
    rf"[{_UNSPACED}\u3000-\u303f\uff00-\uff65\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    """With the space that comes before it, so that a segment's words add up to its text."""
    start: Seconds | None = None
    end: Seconds | None = None
    speaker: str | None = None
    fields: Mapping[str, Any] | None = None
    """The word's own record in a JSON transcript."""


@dataclass(frozen=True, slots=True)
class Segment:
    start: Seconds
    end: Seconds
    words: tuple[Word, ...]
    speaker: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words)


@dataclass(frozen=True)
class TimedText:
    """What a transcript holds. It knows no file format."""

    segments: tuple[Segment, ...]
    name: str = "transcript"
    fields: Mapping[str, Any] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    @property
    def words(self) -> list[Word]:
        return [word for segment in self for word in segment.words]


def split_words(text: str) -> tuple[Word, ...]:
    """
    >>> [word.text for word in split_words("Well, 你好。")]
    ['Well,', ' 你', '好。']
    """
    return tuple(map(Word, _WORD.findall(text.rstrip())))


def space_between(before: str, after: str) -> str:
    """What has to go between two pieces of text to join them."""
    if not before or not after or before[-1].isspace() or after[0].isspace():
        return ""
    return (
        "" if _JOINS_WITHOUT_SPACE.match(before[-1]) and _JOINS_WITHOUT_SPACE.match(after) else " "
    )
