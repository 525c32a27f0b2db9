"""How people took turns. `docs/statistics.md` defines each term."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import StatisticsError, correlation, median

from diarist.analysis.floor import Floor
from diarist.core.spans import Span, join_spans, length
from diarist.core.units import Seconds
from diarist.results.diarization import Diarization


@dataclass(frozen=True)
class SpeakerStats:
    speaker: str
    talk_seconds: Seconds
    talk_share: float
    turns: int
    turns_per_minute: float
    mean_turn_seconds: Seconds | None
    longest_turn_seconds: Seconds | None
    overlap_seconds: Seconds
    interruptions_made: int
    interruptions_suffered: int
    back_channels: int
    reply_latency_seconds: Seconds | None


@dataclass(frozen=True)
class Stats:
    recording: str
    duration_seconds: Seconds
    silence_seconds: Seconds
    overlap_seconds: Seconds
    music_seconds: Seconds | None
    speakers: tuple[SpeakerStats, ...]
    follows: dict[str, dict[str, int]]
    """`follows[a][b]` is how often a turn of a's is followed by one of b's."""


def _shared_length(ours: Sequence[Span], theirs: Sequence[Span]) -> Seconds:
    return length(ours) + length(theirs) - length(join_spans([*ours, *theirs]))


def music_spans(result: Diarization) -> list[Span] | None:
    """None if nobody listened for music, as for turns that were read from an RTTM."""
    if result.method is None and not result.events:
        return None
    return join_spans((event.start, event.end) for event in result.events if event.kind == "music")


def stats(result: Diarization) -> Stats:
    """Talk time, turns, interruptions and the rest, for each speaker and for the recording."""
    spans, overlaps = result.spans(), result.overlaps()
    floor = Floor(spans)
    total_talk = sum(map(length, spans.values()))
    lengths: dict[str, list[Seconds]] = {name: [] for name in spans}
    follows: dict[str, Counter[str]] = {name: Counter() for name in spans}
    for turn in floor.turns:
        lengths[turn.speaker].append(turn.end - turn.start)
    for first, second in pairwise(floor.turns):
        follows[first.speaker][second.speaker] += 1
    made, suffered = (Counter(pair[side] for pair in floor.interruptions) for side in (0, 1))

    def of_speaker(name: str) -> SpeakerStats:
        turns, latencies = lengths[name], floor.latencies[name]
        return SpeakerStats(
            speaker=name,
            talk_seconds=round(length(spans[name]), 3),
            talk_share=round(length(spans[name]) / (total_talk or 1), 4),
            turns=len(turns),
            turns_per_minute=round(60 * len(turns) / (result.duration or 1), 3),
            mean_turn_seconds=round(sum(turns) / len(turns), 3) if turns else None,
            longest_turn_seconds=round(max(turns), 3) if turns else None,
            overlap_seconds=abs(round(_shared_length(spans[name], overlaps), 3)),
            interruptions_made=made[name],
            interruptions_suffered=suffered[name],
            back_channels=floor.back_channels[name],
            reply_latency_seconds=round(median(latencies), 3) if latencies else None,
        )

    music = music_spans(result)
    sounding = join_spans([*(music or ()), *(span for own in spans.values() for span in own)])
    return Stats(
        recording=result.name,
        duration_seconds=round(result.duration, 3),
        silence_seconds=abs(round(result.duration - length(sounding), 3)),
        overlap_seconds=round(length(overlaps), 3),
        music_seconds=None if music is None else round(length(music), 3),
        speakers=tuple(map(of_speaker, spans)),
        follows={name: dict(counts) for name, counts in follows.items()},
    )


def talk_and_turn_correlation(recordings: Sequence[Stats]) -> float | None:
    """Pearson's r between talk time and turns a minute, over every speaker of every recording."""
    speakers = [speaker for found in recordings for speaker in found.speakers]
    try:
        r = correlation([s.talk_seconds for s in speakers], [s.turns_per_minute for s in speakers])
    except StatisticsError:
        return None
    return round(r, 4) if len(speakers) > 2 else None
