"""A timeline as a picture: the lanes and colours that every view shares, and an SVG."""

from __future__ import annotations

from html import escape
from itertools import cycle
from typing import NamedTuple

from diarist.core.spans import Span
from diarist.core.timeline import Timeline
from diarist.core.times import clock

# Tableau 10, which reads on light and dark backgrounds; its grey is kept for events.
SPEAKER_COLOURS = (
    *("#4e79a7", "#f28e2b", "#59a14f", "#e15759", "#b07aa1"),
    *("#76b7b2", "#edc948", "#ff9da7", "#9c755f"),
)
EVENT_COLOUR = "#a39a96"
_WIDTH, _LABEL_WIDTH, _LANE_HEIGHT = 860, 130, 26


class Lane(NamedTuple):
    label: str
    colour: str
    spans: list[Span]


def lanes(result: Timeline, *, by_name: bool = False) -> list[Lane]:
    """One a speaker, then one a kind of event. A moving view orders the speakers `by_name`."""
    spans_of = result.spans().items()
    speakers = zip(sorted(spans_of) if by_name else spans_of, cycle(SPEAKER_COLOURS))
    events: dict[str, list[Span]] = {}
    for event in result.events:
        events.setdefault(event.kind.partition(":")[0], []).append((event.start, event.end))
    return [
        *(Lane(name, colour, spans) for (name, spans), colour in speakers),
        *(Lane(kind, EVENT_COLOUR, spans) for kind, spans in events.items()),
    ]


def timeline_svg(result: Timeline) -> str:
    rows = lanes(result)
    scale = (_WIDTH - _LABEL_WIDTH) / (result.duration or 1)
    parts = []
    for row, lane in enumerate(rows):
        y = row * _LANE_HEIGHT
        path = "".join(
            f"M{_LABEL_WIDTH + (start - result.start) * scale:.1f} {y + 4}"
            f"h{(width := max(0.5, (end - start) * scale)):.1f}v18h-{width:.1f}z"
            for start, end in lane.spans
        )
        parts.append(f'<text y="{y + 17}">{escape(lane.label)}</text>')
        parts.append(f'<path fill="{lane.colour}" d="{path}"/>')
    y = len(rows) * _LANE_HEIGHT + 15
    for step, anchor in enumerate(["start", "middle", "middle", "middle", "end"]):
        x = _LABEL_WIDTH + step * (_WIDTH - _LABEL_WIDTH) / 4
        time = clock(result.start + step * result.duration / 4)
        parts.append(f'<text x="{x}" y="{y}" text-anchor="{anchor}">{time}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" viewBox="0 0 {_WIDTH} {y + 5}"'
        f' font-family="sans-serif" font-size="13" fill="#808080">{"".join(parts)}</svg>'
    )
