"""What Praat and ELAN share: a tier for each speaker, in which intervals cannot overlap."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from diarist.core.records import Event, Turn
from diarist.core.timeline import Timeline
from diarist.core.words import Segment, into_segments, spoken
from diarist.formats import json_words

EVENTS_TIER = "diarist events"
_TIERS_OF_NAMES = {"speaker", "speakers", "diarization"}
_TIER_OF_WORDS = re.compile(r"(?:(.*) )?\[(text|words)\]_*", re.DOTALL)


class Interval(NamedTuple):
    start: float
    end: float
    text: str


class Tier(NamedTuple):
    name: str
    intervals: list[Interval]


def to_tiers(result: Timeline) -> list[Tier]:
    """Times in whole milliseconds. What would overlap goes to a further tier, such as "Ana (2)"."""
    groups = [
        (name, [Interval(t.start, t.end, name) for t in turns])
        for name, turns in result.by_speaker().items()
    ]
    groups.append((EVENTS_TIER, [Interval(e.start, e.end, e.kind) for e in result.events]))
    tiers, taken = [], {name for name, _ in groups}
    for name, intervals in groups:
        own: list[Tier] = []
        for interval in (Interval(round(a, 3), round(b, 3), text) for a, b, text in intervals):
            if interval.end == interval.start:
                continue
            tier = next((t for t in own if t.intervals[-1].end <= interval.start), None)
            if tier is None:
                title, number = name, len(own)
                while own and title in taken:
                    number += 1
                    title = f"{name} ({number})"
                taken.add(title)
                own.append(tier := Tier(title, []))
            tier.intervals.append(interval)
        tiers += own
    for title, intervals in _word_tiers(result):
        while title in taken:
            title += "_"
        tiers.append(Tier(title, intervals))
    return tiers


def _word_tiers(result: Timeline) -> Iterator[Tier]:
    """For each speaker, "Ana [text]" with the segments and "Ana [words]" with the words."""
    groups: dict[str, list[Segment]] = {}
    for segment in sorted(spoken(result.segments), key=lambda segment: segment.start):
        groups.setdefault(f"{segment.speaker} " if segment.speaker else "", []).append(segment)
    for prefix, segments in groups.items():
        yield Tier(f"{prefix}[text]", _in_a_row((s.start, s.end, s.text) for s in segments))
        words = (
            (*span, word.text)
            for segment in segments
            for word, span in zip(segment.words, segment.word_spans(), strict=True)
        )
        yield Tier(f"{prefix}[words]", _in_a_row(words))


def _in_a_row(items: Iterable[tuple[float, float, str]]) -> list[Interval]:
    """A word that overlaps the last, or has no length, is nudged so that it is not lost."""
    intervals, free = [], 0.0
    for start, end, text in items:
        if text.strip():
            start = max(round(start, 3), free)
            free = round(max(end, start + 0.001), 3)
            intervals.append(Interval(start, free, text.strip()))
    return intervals


def _read_words(
    speaker: str | None, texts: list[Interval], words: list[Interval]
) -> Iterable[Segment]:
    """The text says what was said, and the words when."""
    words = sorted(word for word in words if word.text.strip())

    def record(start: float, end: float, text: str) -> dict[str, Any]:
        first, last = (
            bisect_left(words, time, key=lambda w: w.start + w.end) for time in (2 * start, 2 * end)
        )
        timed = [{"word": w.text, "start": w.start, "end": w.end} for w in words[first:last]]
        return {"start": start, "end": end, "text": text, "speaker": speaker, "words": timed}

    if texts or not words:
        return json_words.read_segments(record(*interval) for interval in texts)
    return into_segments(json_words.read_segments([record(0, words[-1].end, "")])[0].words)


def from_tiers(tiers: Iterable[Tier], name: str, duration: float | None = None) -> Timeline:
    """A tier is a speaker, unless it is called "speakers" or an interval names another tier."""
    tiers = list(tiers)
    titles = {tier.name for tier in tiers}
    turns, events = [], []
    said: dict[str | None, dict[str, list[Interval]]] = {}
    for number, (title, intervals) in enumerate(tiers, 1):
        if (match := _TIER_OF_WORDS.fullmatch(title)) and all(i.text != title for i in intervals):
            said.setdefault(match[1], {"text": [], "words": []})[match[2]] += intervals
            continue
        holds_events = title.startswith(EVENTS_TIER) and all(
            i.text != EVENTS_TIER for i in intervals
        )
        holds_names = title.lower() in _TIERS_OF_NAMES
        for start, end, text in intervals:
            if holds_events:
                events.append(Event(start, end, text))
            else:
                speaker = text if text.strip() and (holds_names or text in titles) else title
                turns.append(Turn(start, end, speaker if speaker.strip() else f"tier {number}"))
    segments = (s for who, own in said.items() for s in _read_words(who, own["text"], own["words"]))
    return Timeline(
        turns,
        events,
        name=name,
        duration=duration,
        segments=sorted(segments, key=lambda s: s.start),
    )
