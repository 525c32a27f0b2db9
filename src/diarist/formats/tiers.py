"""What Praat and ELAN share: a tier for each speaker, in which intervals cannot overlap."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from diarist.core.records import Event, Turn
from diarist.core.timeline import Timeline

EVENTS_TIER = "diarist events"
_TIERS_OF_NAMES = {"speaker", "speakers", "diarization"}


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
    return tiers


def from_tiers(tiers: Iterable[Tier], name: str, duration: float | None = None) -> Timeline:
    """A tier is a speaker, unless it is called "speakers" or an interval names another tier."""
    tiers = list(tiers)
    titles = {tier.name for tier in tiers}
    turns, events = [], []
    for number, (title, intervals) in enumerate(tiers, 1):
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
    return Timeline(turns, events, name=name, duration=duration)
