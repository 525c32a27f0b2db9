"""Words and segments of words, with whatever else their maker recorded about them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any

from diarist.core.spans import Span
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
    fields: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
    """The word's own record in a JSON transcript."""
    confidence: float | None = field(default=None, kw_only=True)
    """From 0 to 1."""

    def spoken_by(self, speaker: str | None) -> Word:
        return Word(
            self.text, self.start, self.end, speaker, self.fields, confidence=self.confidence
        )


@dataclass(frozen=True, slots=True)
class Segment:
    start: Seconds
    end: Seconds
    words: tuple[Word, ...]
    speaker: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    language: str | None = None

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words)

    def word_spans(self) -> list[Span]:
        """Words without times share what their timed neighbours leave, by their length.

        >>> Segment(0, 5, (Word("a"), Word(" b"), Word(" c", 3, 4))).word_spans()
        [(0.0, 1.0), (1.0, 3.0), (3, 4)]
        """
        spans: list[Span] = []
        lengths: list[int] = []
        for word in (*self.words, Word("", self.end, self.end)):
            if word.start is None or word.end is None:
                lengths.append(len(word.text) or 1)
                continue
            if lengths:
                start = spans[-1][1] if spans else min(self.start, max(0, word.start))
                rate = max(0, word.start - start) / sum(lengths)
                spans += pairwise(start + n * rate for n in accumulate(lengths, initial=0))
                lengths = []
            spans.append((max(0, word.start), max(0, word.start, word.end)))
        return spans[:-1]

    def rename(self, names: Mapping[str, str]) -> Segment:
        def renamed(speaker: str | None) -> str | None:
            return speaker and names.get(speaker, speaker)

        words = tuple(word.spoken_by(renamed(word.speaker)) for word in self.words)
        return replace(self, words=words, speaker=renamed(self.speaker))

    def crop(self, start: Seconds, end: Seconds) -> Segment | None:
        """The words whose middle lies between two times, or None."""
        if start <= self.start and self.end <= end and self.start < end:
            return self
        timed = zip(self.words, self.word_spans(), strict=True)
        words = tuple(word for word, span in timed if start <= sum(span) / 2 < end)
        first, last = (min(max(time, start), end) for time in (self.start, self.end))
        return replace(self, start=first, end=last, words=words) if words else None


def split_words(text: str, speaker: str | None = None) -> tuple[Word, ...]:
    """
    >>> [word.text for word in split_words("Well, 你好。")]
    ['Well,', ' 你', '好。']
    """
    return tuple(Word(piece, speaker=speaker) for piece in _WORD.findall(text.rstrip()))


def space_between(before: str, after: str) -> str:
    """What has to go between two pieces of text to join them."""
    if not before or not after or before[-1].isspace() or after[0].isspace():
        return ""
    return (
        "" if _JOINS_WITHOUT_SPACE.match(before[-1]) and _JOINS_WITHOUT_SPACE.match(after) else " "
    )
