"""`diarist live`"""

from __future__ import annotations

import json
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diarist import formats
from diarist.api.live import Stream
from diarist.audio import live_sources
from diarist.audio.live_sources import Encoding
from diarist.cli.console import emit
from diarist.cli.options import Overwrite, Threads, VoiceModel
from diarist.core.errors import OptionError
from diarist.core.options import Settings
from diarist.core.records import Event, Turn
from diarist.core.units import SAMPLE_RATE_HZ
from diarist.formats.json_result import live_records
from diarist.results.diarization import Diarization
from diarist.runtime.files import check_output

_VIEW_SECONDS = 60
Show = Callable[[list[Turn], list[Event], float], None]


def command(
    *,
    latency: float = 2,
    microphone: bool = False,
    sample_rate: int | None = None,
    encoding: Encoding = "s16le",
    input_channels: int = 1,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    format: str | None = None,
    overwrite: Overwrite = False,
    known: Path | None = None,
    max_speakers: int | None = None,
    exclusive: bool = False,
    min_pause: float = Settings.min_pause,
    show_keys: bool = False,
    voice_model: VoiceModel = None,
    threads: Threads = None,
) -> None:
    """Diarize standard input or a microphone as it arrives.

    A terminal gets a moving timeline and a pipe gets JSON lines.

    Example: `diarist live --microphone -o meeting.json`

    Parameters
    ----------
    latency
        The most seconds, from 0.5 to 10, between a sound and its line.
    microphone
        Listen to the default microphone.
    sample_rate
        Standard input is raw PCM at this rate. Otherwise it is a container, such as WAV or Ogg.
    encoding
        Of raw PCM.
    input_channels
        Of raw PCM.
    output
        Save the turns, joined, at the end or on Ctrl-C.
    format
        Of that file, where no suffix names it.
    known
        A folder of known speakers, who then get their names.
    max_speakers
        At most this many speakers.
    exclusive
        One speaker at a time.
    min_pause
        Bridge a speaker's pauses that are shorter than this many seconds.
    show_keys
        Say which telephone keys were pressed.
    """
    if output:
        format = formats.output_format(output, format)
        check_output(output, overwrite=overwrite)
    if not microphone and sys.stdin.isatty():
        raise OptionError("pipe audio into this command, or give --microphone")
    if microphone:
        sample_rate, blocks = live_sources.microphone(sample_rate)
    elif sample_rate:
        blocks = live_sources.raw_pcm(sys.stdin.buffer, encoding, input_channels)
    else:
        blocks = live_sources.container(sys.stdin.buffer)
    stream = Stream(
        sample_rate or SAMPLE_RATE_HZ,
        latency=latency,
        known=known,
        max_speakers=max_speakers,
        exclusive=exclusive,
        min_pause=min_pause,
        show_keys=show_keys,
        voice_model=voice_model,
        threads=threads,
    )

    turns: list[Turn] = []
    events: list[Event] = []
    try:
        with suppress(KeyboardInterrupt), _display() as show:

            def tell(new_turns: list[Turn]) -> None:
                new_events = stream.take_events()
                if output:
                    turns.extend(new_turns)
                    events.extend(new_events)
                show(new_turns, new_events, stream.seconds)

            for block in blocks:
                tell(stream.feed(block))
            tell(stream.close())
    finally:  # what was heard before a failure cannot be heard again
        if output and stream.seconds:
            stream.joined(turns, events).replace(name=output.stem).save(
                output, format, overwrite=overwrite
            )


@contextmanager
def _display() -> Iterator[Show]:
    if not sys.stdout.isatty():
        yield lambda turns, events, _: emit(
            "".join(
                json.dumps(record, ensure_ascii=False) + "\n"
                for record in live_records(turns, events)
            )
        )
        return
    from rich.live import Live

    from diarist.cli.timeline_view import render

    recent: deque[Turn | Event] = deque(maxlen=2000)
    shown_at = -1.0
    with Live(auto_refresh=False) as screen:

        def show(turns: list[Turn], events: list[Event], now: float) -> None:
            nonlocal shown_at
            recent.extend([*turns, *events])
            if now > shown_at:
                shown_at, first = now, max(0, now - _VIEW_SECONDS)
                heard = [item for item in recent if isinstance(item, Turn)]
                other = [item for item in recent if isinstance(item, Event)]
                view = Diarization(heard, other, name="live", duration=first + _VIEW_SECONDS).crop(
                    first
                )
                screen.update(render(view, screen.console.width, by_name=True), refresh=True)

        yield show
