"""A recording together with its result, for what needs both."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from diarist.api.diarizer import Diarizer
from diarist.api.listening import find_events, load
from diarist.api.results import one_named
from diarist.audio import Recording, Source
from diarist.audio.recording import at_analysis_rate
from diarist.core.errors import FormatError, OptionError
from diarist.core.options import Listening
from diarist.results.diarization import Diarization, load_all
from diarist.runtime.files import PathLike

_LENGTH_SLACK_SECONDS = 2


class Pair(NamedTuple):
    recording: Recording
    result: Diarization
    """With events that cover the whole of the recording."""


def paired(
    source: Source,
    sample_rate: int | None,
    result: Diarization | PathLike | None,
    options: dict[str, Any],
    *,
    keep_rate: bool,
) -> Pair:
    """Without a `result`, the recording is diarized with `options`."""
    diarizer = Diarizer(**options)
    settings = diarizer.settings
    if result is None:
        diarizer.load()
    elif diarizer.known:
        raise OptionError("known speakers are named while diarizing, so leave the result out")
    given = load_all(Path(result)) if isinstance(result, PathLike) else result

    def pair() -> Pair:
        recording = load(source, sample_rate, settings, keep_rate=keep_rate)
        if given is None:
            return Pair(recording, diarizer.run_on(at_analysis_rate(recording), settings))
        found = one_named(given, recording.name, str(result)) if isinstance(given, list) else given
        last = max((turn.end for turn in found), default=0)
        if settings.end is None and last > recording.end + _LENGTH_SLACK_SECONDS:
            raise FormatError(
                f"{found.name}: its turns run to {last:.0f} s, but the audio of"
                f" {recording.name} ends at {recording.end:.0f} s"
            )
        covers = found.start <= recording.start and found.end >= recording.end - 0.01
        if not (found.events and covers):  # key tones must be silenced wherever they are
            fresh = find_events(at_analysis_rate(recording), Listening(channels=settings.channels))
            found = found.replace(events=fresh.events, start=0, duration=recording.end)
        return Pair(recording, found.crop(recording.start, recording.end))

    return diarizer.workers.run(pair)
