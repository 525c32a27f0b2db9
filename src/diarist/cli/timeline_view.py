"""A result as coloured lanes on a terminal."""

from __future__ import annotations

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from diarist.cli.console import printable
from diarist.core.spans import Span, length
from diarist.core.times import clock
from diarist.results.diarization import Diarization
from diarist.results.drawing import lanes

_BARS = " ▂▄▆█"
_MAX_LABEL_WIDTH = 24


def _bars(spans: list[Span], result: Diarization, width: int) -> str:
    """Each cell is as tall as the share of it that the spans cover."""
    cover = [0.0] * width
    scale = width / (result.duration or 1)
    for start, end in spans:
        left, right = (start - result.start) * scale, (end - result.start) * scale
        for cell in range(int(left), min(int(right) + 1, width)):
            cover[cell] += min(right, cell + 1) - max(left, cell)
    return "".join(
        _BARS[max(1, round(min(share, 1) * 4))] if share > 1e-6 else " " for share in cover
    )


def render(result: Diarization, columns: int, *, by_name: bool = False) -> Group:
    rows = lanes(result, by_name=by_name)
    label_width = min(_MAX_LABEL_WIDTH, max((len(lane.label) for lane in rows), default=0))
    width = max(12, columns - label_width - 17)
    talk, speakers = result.talk_time(), len(result.speakers)
    table = Table.grid(padding=(0, 1))
    table.add_column(width=label_width, no_wrap=True)
    table.add_column(width=width, no_wrap=True)
    table.add_column(justify="right")
    table.add_column(justify="right")
    for index, (label, colour, spans) in enumerate(rows):
        seconds = length(spans)
        share = f"{seconds / (sum(talk.values()) or 1):.0%}" if index < speakers else ""
        table.add_row(
            Text(printable(label), colour),
            Text(_bars(spans, result, width), colour),
            clock(seconds),
            share,
        )
    first, last = clock(result.start), clock(result.end)
    table.add_row("", Text(first + last.rjust(width - len(first)), "dim"))
    count = f"{speakers or 'no'} speaker{'' if speakers == 1 else 's'}"
    return Group(
        Text.assemble((printable(result.name), "bold"), f": {count} in {clock(result.duration)}"),
        table,
    )


def show(result: Diarization) -> None:
    console = Console()
    console.print(render(result, console.width))
