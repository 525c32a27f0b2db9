"""Who is the agent and who the customer. A role that nothing shows is left out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from diarist.analysis.report.voices import recurring_voices
from diarist.core.errors import OptionError
from diarist.core.records import OTHER
from diarist.pipeline.channel_names import sides_of
from diarist.results.diarization import Diarization

AGENT, CUSTOMER = "agent", "customer"
MIN_PARTY_SECONDS = 3.0
"""Less talk than this is a stray label or somebody in the background."""

_ROLE_LABEL = re.compile(r"(?:(agent)|customer|caller|client)(?:[ _]\d+)?", re.IGNORECASE)
_UNNAMED = re.compile(rf"SPEAKER_\d+|{OTHER}")
_MIN_AGENT_CALLS = 4  # a customer with a problem calls two or three times
_SURE_MATCH = 0.78  # on real calls, strangers were given names at up to 0.76
_MIN_SHARE_OF_USUAL_CALLS = 0.2  # among thousands of customers, a handful sound alike


@dataclass
class Roles:
    """Of one call, by speaker label."""

    of: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """What an agent is called in every call, where that is known."""
    announcements: set[str] = field(default_factory=set)
    evidence: str | None = None


def channel_roles(names: Sequence[str]) -> dict[int, str]:
    roles = {channel: _role_in(name) for channel, name in enumerate(names, 1)}
    if names and AGENT not in roles.values():
        raise OptionError("for a report, one of the channel_names must be agent")
    other = CUSTOMER if len(names) == 2 else None
    return {channel: role for channel in roles if (role := roles[channel] or other)}


def find_roles(results: Sequence[Diarization], by_channel: Mapping[int, str]) -> list[Roles]:
    """The first that shows them: the channels, the labels, known speakers, recurring voices."""
    voices = recurring_voices(results)
    parties = [
        [speaker for speaker, seconds in result.talk_time().items() if seconds >= MIN_PARTY_SECONDS]
        for result in results
    ]
    recorded = _announcements(parties, voices)
    calls = Counter(v for own in voices for v in set(own.values()) if v not in recorded)
    busiest = [max(calls[v] for v in own.values()) for own in voices if own]
    least = max(_MIN_AGENT_CALLS, _MIN_SHARE_OF_USUAL_CALLS * median(busiest or [0]))
    best_matches = Counter(map(_best_match, results))
    found, numbers = [], dict[int, int]()
    for result, own, talkers in zip(results, voices, parties, strict=True):
        roles = Roles(announcements={speaker for speaker in own if own[speaker] in recorded})
        people = [speaker for speaker in talkers if speaker not in roles.announcements]
        heard = {speaker: calls.get(own.get(speaker, -1), 1) for speaker in people}
        sides, known = sides_of(result), _known(result)
        if len(set(sides.values())) < 2 <= len(people):  # the whole call is on one channel
            sides = {}
        sure = [
            speaker
            for speaker in known
            if result.match_scores.get(speaker, 1) >= _SURE_MATCH
            or (speaker == _best_match(result) and best_matches[speaker] >= _MIN_AGENT_CALLS)
        ]
        if len(people) > 1 and set(people) <= set(sure):  # an enrolled person may be the caller
            sure = []
        clues = {
            "channels": {s: by_channel[side] for s, side in sides.items() if side in by_channel},
            "labels": {s: role for s in result.speakers if (role := _role_in(s))},
            "known speakers": dict.fromkeys(sure, AGENT),
            "recurring voices": {
                speaker: AGENT
                for speaker, count in heard.items()
                if count >= least and count > 2 * min(heard.values())
            },
        }
        if evidence := next((name for name in clues if clues[name]), None):
            given = dict(clues[evidence])
            if evidence == "labels":  # a known agent's name has taken the place of the label
                agent_sides = {sides.get(s) for s in given if given[s] == AGENT} - {None}
                given |= {s: AGENT for s in known if s not in sides and not agent_sides}
            given = _completed(given, people, sides)
            roles.of = {s: role for s, role in given.items() if s not in roles.announcements}
            roles.evidence = evidence
        for speaker in (speaker for speaker in roles.of if roles.of[speaker] == AGENT):
            if speaker in known:
                roles.names[speaker] = speaker
            elif calls.get(own.get(speaker, -1), 1) > 1:
                roles.names[speaker] = f"voice {numbers.setdefault(own[speaker], len(numbers) + 1)}"
        found.append(roles)
    return found


def _role_in(label: str) -> str | None:
    match = _ROLE_LABEL.fullmatch(label)
    return match and (AGENT if match[1] else CUSTOMER)


def _known(result: Diarization) -> list[str]:
    """Formats other than JSON show a match only as a name among labels of ours."""
    named = [s for s in result.speakers if not _UNNAMED.fullmatch(s) and not _role_in(s)]
    if OTHER in result.speakers or (result.method is None and len(named) < len(result.speakers)):
        return named
    return [speaker for speaker in named if speaker in result.match_scores]


def _best_match(result: Diarization) -> str | None:
    scores = result.match_scores
    return max(scores, key=scores.__getitem__, default=None)


def _announcements(parties: list[list[str]], voices: list[dict[str, int]]) -> set[int]:
    """Voices that mostly open calls which two others then hold, as a recorded greeting does."""
    calls = Counter(voice for own in voices for voice in set(own.values()))
    opens = Counter(
        own.get(talkers[0], -1)
        for talkers, own in zip(parties, voices, strict=True)
        if len(talkers) > 2
    )
    return {v for v, count in calls.items() if count >= _MIN_AGENT_CALLS and opens[v] > count / 2}


def _completed(roles: dict[str, str], people: list[str], sides: dict[str, int]) -> dict[str, str]:
    """A side has one role, and the one party that is left has the other."""
    on_side = {
        side: {roles[s] for s in roles if sides.get(s) == side} for side in set(sides.values())
    }
    if any(len(found) > 1 for found in on_side.values()):
        return roles
    roles = {s: min(on_side[side]) for s, side in sides.items() if on_side[side]} | roles
    left = [speaker for speaker in people if speaker not in roles]
    missing = {AGENT, CUSTOMER} - set(roles.values())
    if len(missing) == 1 and len({sides.get(speaker, speaker) for speaker in left}) == 1:
        roles |= dict.fromkeys(left, min(missing))
    return roles
