"""Captions show a word many times as they roll up or light it. Here it is said once, and timed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from diarist.core.units import Seconds
from diarist.core.words import Segment, Word, join_texts, split_words
from diarist.formats.transcripts.labels import find_labels

_FLASH_SECONDS = 0.02  # YouTube holds each finished line for 10 ms
_SAME_TIME_SECONDS = 0.05
_MAX_WORD_SECONDS = 1  # a timestamp says when a word begins; a pause may follow it


class Stretch(NamedTuple):
    """When part of a caption is said. Places count letters, so that spacing does not matter."""

    first: int
    stop: int
    start: Seconds
    end: Seconds


@dataclass(slots=True)
class Caption:
    start: Seconds
    end: Seconds
    lines: list[str]
    voice: str | None = None
    stamps: list[tuple[int, Seconds]] = field(default_factory=list)
    """WebVTT's timestamps in the text, each with its place."""
    lit: list[Stretch] = field(default_factory=list)
    """What is underlined or coloured."""


def count_letters(text: str) -> int:
    return sum(map(len, text.split()))


def to_segments(captions: list[Caption]) -> tuple[Segment, ...]:
    captions = list(_join_highlights(captions))
    if _rolls(captions):
        captions = list(_unroll(captions))
    texts = [join_texts(caption.lines) for caption in captions]
    labels = iter(find_labels([t for t, c in zip(texts, captions, strict=True) if not c.voice]))
    segments = []
    for caption, text in zip(captions, texts, strict=True):
        speaker, skip = (caption.voice, 0) if caption.voice else next(labels)
        words = _timed(caption, split_words(text[skip:], speaker), count_letters(text[:skip]))
        segments.append(Segment(caption.start, caption.end, words, speaker))
    return tuple(segments)


def _join_highlights(captions: list[Caption]) -> Iterator[Caption]:
    """A cue is repeated for each word that lights up, and unlit for each pause before one."""
    group: list[Caption] = []
    shown, reached = "", 0
    for caption, following in pairwise([*captions, Caption(0, 0, [])]):
        letters = _letters(caption)
        leads_on = following.lit and _letters(following) == letters
        lit = caption.lit or (following.lit if leads_on else [])
        joins = lit and letters == shown and lit[0].first >= reached
        if group and not (joins and (reached or caption.lit)):
            yield _as_one(group)
            group, reached = [], 0
        group.append(caption)
        shown = letters
        if caption.lit:
            reached = caption.lit[0].stop
    if group:
        yield _as_one(group)


def _letters(caption: Caption) -> str:
    return "".join("".join(caption.lines).split())


def _as_one(group: list[Caption]) -> Caption:
    if len(group) == 1:
        return group[0]
    return replace(
        min(group, key=lambda caption: sum(map(len, caption.lines))),  # lit Chinese gets spaces
        start=min(caption.start for caption in group),
        end=max(caption.end for caption in group),
        lit=[stretch for caption in group for stretch in caption.lit],
    )


def _carried(before: Caption, caption: Caption) -> int:
    """How many of a caption's first lines were the last of the one before."""
    if abs(caption.start - before.end) > _SAME_TIME_SECONDS and caption.start > before.end:
        return 0
    most = min(len(caption.lines), 4)  # no screen rolls more
    counts = (*range(most - 1, 0, -1), most)  # a line that is said twice is new the second time
    old, new = (
        [line.split() for line in lines] for lines in (before.lines[-4:], caption.lines[:4])
    )
    return next((n for n in counts if old[-n:] == new[:n]), 0)


def _rolls(captions: list[Caption]) -> bool:
    rolled = sum(
        0
        < _carried(before, caption)
        < len(caption.lines) + (caption.end - caption.start < _FLASH_SECONDS)
        for before, caption in pairwise(captions)
    )
    return rolled >= max(1, len(captions) / 4)


def _unroll(captions: list[Caption]) -> Iterator[Caption]:
    for before, caption in pairwise([Caption(0, 0, []), *captions]):
        count = _carried(before, caption)
        skip = count_letters("".join(caption.lines[:count]))
        if caption.stamps and caption.stamps[0][0] < skip:  # only new words are timed
            count = skip = 0
        if lines := caption.lines[count:]:
            stamps = [(place - skip, time) for place, time in caption.stamps]
            yield replace(caption, lines=lines, stamps=stamps, lit=[])


def _timed(caption: Caption, words: tuple[Word, ...], first_place: int) -> tuple[Word, ...]:
    emphasis = len(caption.lit) == 1 and len(words) > 1
    if not caption.stamps and (emphasis or not caption.lit):
        return words
    places = list(accumulate((count_letters(word.text) for word in words), initial=first_place))
    edges = [(0, caption.start), *caption.stamps, (places[-1], caption.end)]
    stretches = [Stretch(a, b, start, max(start, end)) for (a, start), (b, end) in pairwise(edges)]
    timed = list(words)
    for first, stop, start, end in stretches if caption.stamps else caption.lit:
        low, high = (bisect_left(places, place, hi=len(words)) for place in (first, stop))
        if caption.stamps:
            end = min(end, start + _MAX_WORD_SECONDS * (high - low))
        for index, span in enumerate(Segment(start, end, words[low:high]).word_spans(), low):
            timed[index] = Word(
                words[index].text, round(span[0], 3), round(span[1], 3), words[index].speaker
            )
    return tuple(timed)
