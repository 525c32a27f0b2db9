"""Words and segments of words, with whatever else their maker recorded about them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, pairwise
from typing import Any

from diarist.core.spans import Span
from diarist.core.units import Seconds

# Chinese and Japanese put no spaces between words, so each character stands for one.
_UNSPACED = "\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_WORD = re.compile(rf"\s*(?:[{_UNSPACED}][^\w\s]*|[^\s{_UNSPACED}]+)")
_JOINS_WITHOUT_SPACE = re.compile(
    rf"[{_UNSPACED}\u3000-\u303f\uff00-\uff65\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
)
_SENTENCE_END = re.compile(r"[.!?…。！？؟।።][\"'”’»)\]」』]*\s*$")  # noqa: RUF001
_SEGMENT_PAUSE_SECONDS = 0.7  # longer than a breath
_MAX_SEGMENT_WORDS = 16  # about one subtitle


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

    def by_speaker(self) -> Iterator[Segment]:
        """Cut where its words' speaker changes, as it can in WhisperX's segments."""
        if {word.speaker for word in self.words} <= {self.speaker, None}:
            yield self
            return
        timed = zip(self.words, self.word_spans(), strict=True)
        for speaker, group in groupby(timed, lambda item: item[0].speaker or self.speaker):
            words, spans = zip(*group, strict=True)
            yield replace(
                self, start=spans[0][0], end=max(map(max, spans)), words=words, speaker=speaker
            )


def spoken(segments: Iterable[Segment]) -> Iterator[Segment]:
    """Segments that hold some text, each of one speaker."""
    return (part for segment in segments for part in segment.by_speaker() if part.text.strip())


def into_segments(words: Iterable[Word]) -> tuple[Segment, ...]:
    """Timed words, cut at pauses, sentence ends and changes of speaker."""
    segments: list[Segment] = []
    for word in words:
        start = max(0, word.start or 0)
        end = max(start, word.end or 0)
        last = segments[-1] if segments else None
        if (
            last
            and (
                space_between(last.words[-1].text, word.text)  # the rest of a word, as in "3.5"
                or (
                    last.start <= start < last.end + _SEGMENT_PAUSE_SECONDS
                    and last.speaker == word.speaker
                    and not ends_sentence(last.words[-1].text)
                    and len(last.words) < _MAX_SEGMENT_WORDS
                )
            )
            and len(last.words) < 2 * _MAX_SEGMENT_WORDS
        ):
            segments[-1] = Segment(
                last.start, max(end, last.end), (*last.words, word), last.speaker
            )
        else:
            segments.append(Segment(start, end, (word,), word.speaker))
    return tuple(segments)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-8:]))


def join_texts(texts: Iterable[str]) -> str:
    """
    >>> join_texts(["Well,", "", "你", "好。"])
    'Well, 你好。'
    """
    return "".join(space_between(a, b) + b for a, b in pairwise(["", *filter(None, texts)]))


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
