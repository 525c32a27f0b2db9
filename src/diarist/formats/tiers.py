"""What Praat and ELAN share: a tier for each speaker, in which intervals cannot overlap."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from diarist.core.records import Event, Note, Turn
from diarist.core.timeline import Timeline
from diarist.core.words import Segment, into_segments, split_words, spoken
from diarist.formats import json_words
from diarist.formats.tier_roles import (
    TIERS_OF_NAMES,
    Interval,
    Tier,
    TierChoice,
    are_plainly_speakers,
    guess_speakers,
)

EVENTS_TIER = "diarist events"
_TIER_OF_NOTES = re.compile(r"(.*) \[notes\]_*", re.DOTALL)
_TIER_OF_WORDS = re.compile(r"(?:(.*) )?\[(text|words)\]_*", re.DOTALL)


def to_tiers(result: Timeline) -> list[Tier]:
    """Times in whole milliseconds. What would overlap goes to a further tier, such as "Ana (2)"."""
    transcribed = _transcribed_turns(result)
    groups = list(transcribed.items()) or [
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
    for tier in (*(() if transcribed else _word_tiers(result)), *_note_tiers(result)):
        while tier.title in taken:
            tier = replace(tier, title=f"{tier.title}_")
        tiers.append(tier)
    return tiers


def _transcribed_turns(result: Timeline) -> dict[str, list[Interval]]:
    """Where each turn has its text and no word a time, one tier a speaker holds everything.

    It is not used unless it would be read back as it was meant.
    """
    turns = [(t.start, t.end, t.speaker) for t in result]
    said = {(s.start, s.end, s.speaker): s.text.strip() for s in spoken(result.segments)}
    if (
        not said
        or len(said) < len(result.segments)
        or said.keys() - set(turns)
        or any(word.start is not None for word in result.words)
    ):
        return {}
    tiers = {name: Tier(name, []) for name in result.speakers}
    for start, end, name in turns:
        own = tiers[name].intervals
        if end - start < 0.001 or (own and own[-1].end > start):
            return {}
        own.append(Interval(start, end, said.get((start, end, name), name)))
    titles = (*tiers, EVENTS_TIER)
    if (
        any(text in titles for text in said.values())
        or any(
            _is_reserved(tier) or tier.title.lower() in TIERS_OF_NAMES for tier in tiers.values()
        )
        or not are_plainly_speakers(list(tiers.values()))
    ):
        return {}
    return {name: tier.intervals for name, tier in tiers.items()}


def _note_tiers(result: Timeline) -> Iterator[Tier]:
    groups: dict[str, list[Interval]] = {}
    for note in result.notes:
        groups.setdefault(note.tier, []).append(Interval(note.start, note.end, note.text))
    return (Tier(f"{title} [notes]", _in_a_row(own)) for title, own in groups.items())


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


def _is_reserved(tier: Tier) -> bool:
    """Whether it has one of our titles for words, notes and events, and is no speaker so called."""
    title = tier.title
    ours = _TIER_OF_WORDS.fullmatch(title) or _TIER_OF_NOTES.fullmatch(title)
    return bool(ours or title.startswith(EVENTS_TIER)) and all(
        i.text != (title if ours else EVENTS_TIER) for i in tier.intervals
    )


def _speakers_named(tier: Tier, names: Collection[str]) -> list[str | None]:
    """For each interval, the speaker that its text names. In a transcription, "Ben" is a word."""
    texts = [i.text if i.text in names else i.text.strip() for i in tier.intervals]
    if tier.name.lower() in TIERS_OF_NAMES:
        return [text or None for text in texts]
    said = [text for text in texts if len(text) > 1 and text not in names]
    if 2 * len(said) > len(texts) and len(set(said)) > 1:  # one text throughout is only a mark
        names = [tier.name]
    return [text if text in names else None for text in texts]


def from_tiers(
    tiers: Sequence[Tier], name: str, choice: TierChoice | None, duration: float | None = None
) -> Timeline:
    """On a speaker's tier an interval is a turn, and its text is a name or else what was said."""
    turns, events, segments = list[Turn](), list[Event](), list[Segment]()
    said: dict[str | None, dict[str, list[Interval]]] = {}
    noted = [tier for tier in tiers if tier.describes]
    free = []
    for tier in (tier for tier in tiers if not tier.describes):
        if not _is_reserved(tier):
            free.append(tier)
        elif match := _TIER_OF_WORDS.fullmatch(tier.title):
            said.setdefault(match[1], {"text": [], "words": []})[match[2]] += tier.intervals
        elif match := _TIER_OF_NOTES.fullmatch(tier.title):
            noted.append(replace(tier, title=match[1]))
        else:
            events += (Event(*interval) for interval in tier.intervals)
    names = {tier.name for tier in free}
    picks = choice.picks(free) if choice else guess_speakers(free, {*filter(None, said)}, name)
    for number, (tier, picked) in enumerate(zip(free, picks, strict=True), 1):
        if not picked:
            noted.append(tier)
            texts = said.pop(tier.name, {}).get("text", [])
            noted.append(Tier(f"{tier.name} text", texts))
            continue
        own = tier.name if tier.name.strip() else f"tier {number}"
        named = _speakers_named(tier, names)
        for (start, end, text), speaker in zip(tier.intervals, named, strict=True):
            turns.append(Turn(start, end, speaker or own))
            if text.strip() and not speaker and own not in said:
                segments.append(Segment(start, end, split_words(text.strip(), own), own))
    segments += (
        s for who, own in said.items() for s in _read_words(who, own["text"], own["words"])
    )
    return Timeline(
        turns,
        events,
        name=name,
        duration=duration,
        segments=sorted(segments, key=lambda s: s.start),
        notes=(Note(*i[:2], t.title, i.text) for t in noted for i in t.intervals if i.text.strip()),
    )


def renamed_tiers(tiers: Sequence[Tier], rename: Callable[[str], str]) -> Iterator[Tier]:
    """The same tiers and intervals, with other names wherever a speaker's stands."""
    names = {tier.name for tier in tiers if not tier.describes and not _is_reserved(tier)}
    for tier in tiers:
        title, intervals = tier.title, tier.intervals
        if _is_reserved(tier):
            if (match := _TIER_OF_WORDS.fullmatch(title)) and match[1]:
                title = rename(match[1]) + title[match.end(1) :]
        elif not tier.describes:
            named = _speakers_named(tier, names)
            intervals = [
                i._replace(text=rename(name)) if name else i
                for i, name in zip(intervals, named, strict=True)
            ]
            if tier.stem != title and tier.stem in named:
                title = rename(tier.stem) + title.removeprefix(tier.stem)
            elif title == tier.name and (title.lower() not in TIERS_OF_NAMES or title in named):
                title = rename(title)
        participant = tier.participant and rename(tier.participant)
        yield replace(tier, title=title, participant=participant, intervals=intervals)
