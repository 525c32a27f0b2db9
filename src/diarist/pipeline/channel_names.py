"""Name speakers after the side of a call that they talk on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import TYPE_CHECKING

from diarist.core.errors import AudioError
from diarist.results.diarization import Diarization

if TYPE_CHECKING:
    from diarist.audio import Recording

_MIN_SHARE_ON_SIDE = 0.75  # echo puts a little of a speaker on the other side


def sides_of(result: Diarization) -> dict[str, int]:
    """The channel, from 1, of each speaker who keeps to one."""
    seconds: dict[str, dict[int | None, float]] = defaultdict(lambda: defaultdict(float))
    for turn in result:
        seconds[turn.speaker][turn.channel] += turn.end - turn.start
    return {
        speaker: channel
        for speaker, on in seconds.items()
        for channel in on
        if channel and on[channel] > _MIN_SHARE_ON_SIDE * sum(on.values())
    }


def check_channel_count(recording: Recording, names: Sequence[str]) -> None:
    if (channels := len(recording.channels)) != len(names):
        raise AudioError(
            f"{recording.name}: has {channels} channel{'s' * (channels != 1)},"
            f" but channel_names names {len(names)}"
        )


def named_after_sides(result: Diarization, names: Sequence[str]) -> Diarization:
    """Known people keep their names. A second person on the side `agent` is `agent 2`."""
    sides = sides_of(result)
    if result.turns and not sides:
        raise AudioError(
            f"{result.name}: its speakers are not on separate channels, so channel_names cannot"
            " name them; channels=split insists"
        )
    taken, met = {*result.match_scores, *names}, Counter[int]()
    renamed = {}
    for speaker, channel in sides.items():
        met[channel] += 1
        if speaker in result.match_scores:
            continue
        name = names[channel - 1]
        first = [name] if met[channel] == 1 and name not in result.match_scores else []
        numbered = (f"{name} {number}" for number in count(max(2, met[channel])))
        renamed[speaker] = next(chain(first, (n for n in numbered if n not in taken)))
        taken.add(renamed[speaker])
    return result.rename(renamed)
