"""`diarist live`"""

from __future__ import annotations

import json
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist import formats
from diarist.api.live import LiveOptions, Stream
from diarist.audio import live_sources
from diarist.audio.live_sources import Encoding
from diarist.batch.task import files_behind
from diarist.cli.autosave import autosaved
from diarist.cli.console import emit
from diarist.cli.options import Overwrite, spelt_out
from diarist.core.declarations import picked
from diarist.core.errors import OptionError
from diarist.core.options import StreamOptions
from diarist.core.records import Event, Turn
from diarist.core.units import SAMPLE_RATE_HZ
from diarist.formats.json_result import live_records
from diarist.results.diarization import Diarization
from diarist.runtime.files import check_output, identities

_VIEW_SECONDS = 60
Show = Callable[[list[Turn], list[Event], float], None]


class _Options(LiveOptions, StreamOptions, total=False):
    pass


@spelt_out("Diarizing")
def command(
    *,
    microphone: bool = False,
    sample_rate: int | None = None,
    encoding: Encoding = "s16le",
    input_channels: int = 1,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    format: str | None = None,
    overwrite: Overwrite = False,
    **options: Unpack[_Options],
) -> None:
    """Diarize standard input or a microphone as it arrives.

    A terminal gets a moving timeline and a pipe gets JSON lines.

    Example: `diarist live --microphone -o meeting.json`

    Parameters
    ----------
    microphone
        Listen to the default microphone.
    sample_rate
        Standard input is raw PCM at this rate. Otherwise it is a container, such as WAV or Ogg.
    encoding
        Of raw PCM.
    input_channels
        Of raw PCM.
    output
        Keep the turns, joined, in this file as they come.
    format
        Of that file, where no suffix names it.
    """
    raw, streams = bool(sample_rate) and not microphone, options.get("stream")
    if not raw and (encoding != "s16le" or input_channels != 1):
        raise OptionError(
            "--encoding and --input-channels describe raw PCM, which needs --sample-rate"
        )
    if streams and (raw or microphone):
        raise OptionError("--stream picks from a container, not from raw PCM or a microphone")
    if not output and (format or overwrite):
        raise OptionError("--format and --overwrite go with -o")
    if not microphone and sys.stdin.isatty():
        raise OptionError("pipe audio into this command, or give --microphone")
    turns: list[Turn] = []
    events: list[Event] = []
    if microphone:
        sample_rate, blocks = live_sources.microphone(sample_rate)
    elif raw:
        blocks = live_sources.raw_pcm(sys.stdin.buffer, encoding, input_channels)
    else:
        blocks = live_sources.container(sys.stdin.buffer, list(streams) if streams else None)
    stream = Stream(
        SAMPLE_RATE_HZ if sample_rate is None else sample_rate, **picked(LiveOptions, options)
    )
    with ExitStack() as stack:
        if output:
            name = formats.output_format(output, format)
            check_output(
                output, overwrite=overwrite, inputs=identities(["-", *files_behind(options)])
            )
            stack.enter_context(
                autosaved(
                    output, name, lambda: stream.joined(turns[:], events[:]), overwrite=overwrite
                )
            )
        show = stack.enter_context(_display())

        def tell(new_turns: list[Turn]) -> None:
            new_events = stream.take_events()
            if output:
                turns.extend(new_turns)
                events.extend(new_events)
            show(new_turns, new_events, stream.seconds)

        with suppress(KeyboardInterrupt):
            for block in blocks:
                tell(stream.feed(block))
            tell(stream.close())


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
