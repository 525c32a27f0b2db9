"""Which of a container's audio streams hold the recording."""

from __future__ import annotations

import logging
from collections.abc import Sequence

import av
from av.stream import Disposition

from diarist.core.errors import AudioError

logger = logging.getLogger(__name__)

# What a player offers instead of the main stream, where a recorder stores microphones beside it.
_ALTERNATIVES = {
    Disposition.dub: "a dub",
    Disposition.comment: "a commentary",
    Disposition.visual_impaired | Disposition.descriptions: "an audio description",
    Disposition.hearing_impaired: "for the hard of hearing",
    Disposition.clean_effects | Disposition.karaoke: "without voices",
}


def choose_streams(
    streams: Sequence[av.AudioStream], wanted: Sequence[int] | None, name: str
) -> list[av.AudioStream]:
    """`wanted` counts from 1. Without it, the main stream and all that are no alternative to it."""
    numbered = dict(enumerate(streams, 1))
    if wanted:
        check_numbers(wanted, len(streams))
        return [numbered[number] for number in sorted(set(wanted))]
    main = min(streams, key=lambda s: (bool(_mark(s)), Disposition.default not in s.disposition))
    left_out = {
        number: reason
        for number, stream in numbered.items()
        if stream is not main and (reason := _mark(stream) or _other_language(stream, main))
    }
    if left_out:
        listed = ", ".join(f"{number} ({reason})" for number, reason in left_out.items())
        logger.warning("%s: left out audio stream %s; --stream picks streams", name, listed)
    return [stream for number, stream in numbered.items() if number not in left_out]


def check_numbers(wanted: Sequence[int], count: int) -> None:
    for number in wanted:
        if not 1 <= number <= count:
            raise AudioError(f"there is no audio stream {number}; it has {count}, counted from 1")


def _mark(stream: av.AudioStream) -> str | None:
    return next((what for flags, what in _ALTERNATIVES.items() if stream.disposition & flags), None)


def _other_language(stream: av.AudioStream, main: av.AudioStream) -> str | None:
    languages = {stream.language, main.language} - {None, "und"}
    return "another language" if len(languages) == 2 else None
