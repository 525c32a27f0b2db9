"""What is counted in one call, in a form that adds up over many."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from diarist.analysis.floor import Floor
from diarist.analysis.report.roles import AGENT, CUSTOMER, MIN_PARTY_SECONDS, Roles
from diarist.analysis.stats import music_spans
from diarist.core.spans import Span, join_spans, length, subtract, touching
from diarist.core.units import Seconds
from diarist.results.diarization import Diarization

_MIN_HOLD_SECONDS = 2.0  # as for the event
_MAX_HOLD_BREAK_SECONDS = 10.0  # the pause between two pieces, or an announcement
_MAX_MONOLOGUE_PAUSE_SECONDS = 3.0  # longer than any pause for breath or thought

Tally = dict[str, list[float]]
"""The values of each quantity. One that is not known has no key; one that is, may be empty."""


@dataclass(frozen=True)
class Leg:
    """The part of a call that one agent handled."""

    agent: str | None
    tally: Tally


def pooled(tallies: Iterable[Tally]) -> Tally:
    total: Tally = defaultdict(list)
    for tally in tallies:
        for quantity, values in tally.items():
            total[quantity] += values
    return dict(total)


def tally_call(result: Diarization, roles: Roles) -> tuple[Tally, list[Leg]]:
    """The whole call, and a leg for each agent in turn."""
    spans = result.spans()
    heard_music = music_spans(result)
    whole = _tally(result, spans, roles, heard_music)
    handovers = _handovers({s: spans[s] for s in spans if roles.of.get(s) == AGENT}, roles)
    explained = roles.of.keys() | roles.announcements
    if handovers and all(s in explained or length(spans[s]) < MIN_PARTY_SECONDS for s in spans):
        whole["transfers"] = [len(handovers) - 1]
    if len(handovers) < 2:
        return whole, [Leg(handovers[0][1] if handovers else None, whole)]
    edges, legs = [result.start, *(start for start, _ in handovers[1:]), result.end], []
    for (start, end), (_, agent) in zip(pairwise(edges), handovers, strict=True):
        part = result.crop(start, end)
        music = None if heard_music is None else music_spans(part) or []
        tally = _tally(part, part.spans(), roles, music)
        legs.append(Leg(agent, tally | {"transfers": [int(end != result.end)]}))
    return whole, legs


def _tally(
    result: Diarization, spans: dict[str, list[Span]], roles: Roles, music: list[Span] | None
) -> Tally:
    """Speakers who share a role count as one, so a handover is no interruption."""
    grouped: dict[str, list[Span]] = defaultdict(list)
    for speaker in spans:
        if speaker not in roles.announcements:
            grouped[roles.of.get(speaker) or f"label {speaker}"] += spans[speaker]
    talk = {party: join_spans(own) for party, own in grouped.items()}
    floor = Floor(talk, _MAX_MONOLOGUE_PAUSE_SECONDS)
    tally: Tally = {
        "duration": [result.duration],
        "interruptions": [len(floor.interruptions)],
        "monologues": [max(turn.end - turn.start for turn in floor.turns)] if floor.turns else [],
    }
    if music is not None:  # otherwise a hold would pass for silence
        conversation = join_spans(span for own in talk.values() for span in own)
        holds = _holds(subtract(music, talk.get(AGENT, [])), conversation)
        sound = join_spans([*music, *holds, *(span for own in spans.values() for span in own)])
        between = subtract([(conversation[0][0], conversation[-1][1])], sound) if talk else []
        tally["holds"] = [end - start for start, end in holds]
        tally["hold_counts"] = [len(holds)]
        tally["silences"] = [max((end - start for start, end in between), default=0)] * bool(talk)
    if AGENT in talk and CUSTOMER in talk:
        pairs = Counter(floor.interruptions)
        words = Counter(
            roles.of.get(word.speaker or segment.speaker or "")
            for segment in result.segments
            for word in segment.words
        )
        for role, other in ((AGENT, CUSTOMER), (CUSTOMER, AGENT)):
            own = [turn.end - turn.start for turn in floor.turns if turn.speaker == role]
            tally[f"{role}_talk"] = [length(talk[role])]
            tally[f"{role}_interruptions"] = [pairs[role, other]]
            tally[f"{role}_monologues"] = [max(own)] if own else []
            tally[f"{role}_latencies"] = floor.latencies[role]
            if words[role]:
                tally[f"{role}_words"] = [words[role]]
                tally[f"{role}_minutes_with_words"] = [length(talk[role]) / 60]
    return tally


def _holds(music: Sequence[Span], conversation: Sequence[Span]) -> list[Span]:
    """Music that breaks off for a moment, with nobody coming back to the line, is one hold.

    `music` is without what plays while the agent talks, such as a customer's radio.
    """
    breaks = [
        (end, start)
        for (_, end), (start, _) in pairwise(music)
        if start - end <= _MAX_HOLD_BREAK_SECONDS and not touching(conversation, end, start)
    ]
    joined = join_spans([*music, *breaks])
    return [(start, end) for start, end in joined if end - start >= _MIN_HOLD_SECONDS - 1e-9]


def _handovers(agents: dict[str, list[Span]], roles: Roles) -> list[tuple[Seconds, str | None]]:
    """When each agent takes the call, and their name.

    Two labels that alternate throughout are a supervisor who joins in, or one voice found twice.
    """
    speaking = [speaker for speaker in agents if length(agents[speaker]) >= MIN_PARTY_SECONDS]
    found: list[tuple[Seconds, str]] = []
    for speaker in sorted(speaking or agents, key=lambda s: _time_at(agents[s], 0.5)):
        if not found:
            found.append((0, speaker))
            continue
        start, last = found[-1]
        done = _time_at(agents[last], 0.8)
        same = speaker in roles.names and roles.names[speaker] == roles.names.get(last)
        if speaking and not same and _time_at(agents[speaker], 0.2) >= done:
            found.append((next(a for a, b in agents[speaker] if b >= done), speaker))
        elif length(agents[speaker]) > length(agents[last]):
            found[-1] = start, speaker
    return [(start, roles.names.get(speaker)) for start, speaker in found]


def _time_at(spans: Sequence[Span], share: float) -> Seconds:
    """The moment by which that share of the talk is done."""
    totals = list(accumulate(end - start for start, end in spans))
    wanted = share * totals[-1]
    return next(
        end - (t - wanted) for (_, end), t in zip(spans, totals, strict=True) if t >= wanted
    )
