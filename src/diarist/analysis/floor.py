"""Who holds the floor, and how it passes. `docs/statistics.md` defines each term."""

from __future__ import annotations

import math
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from diarist.core.spans import Span
from diarist.core.units import Seconds

MAX_BACK_CHANNEL_SECONDS = 1.0
MAX_HOLDER_PAUSE_SECONDS = 1.0
MIN_INTERRUPTION_SECONDS = 0.25


class Stretch(NamedTuple):
    start: Seconds
    end: Seconds
    speaker: str


class Floor:
    """Follows who holds the floor, one stretch of speech at a time."""

    def __init__(self, spans: dict[str, list[Span]], max_pause: Seconds = math.inf) -> None:
        """A pause longer than `max_pause` ends a turn, even if nobody else takes the floor."""
        self.turns: list[Stretch] = []
        self.back_channels: Counter[str] = Counter()
        self.interruptions: list[tuple[str, str]] = []
        """Who made each, and who suffered it."""
        self.latencies: dict[str, list[Seconds]] = {name: [] for name in spans}
        resumes = {(name, a[1]): b[0] for name, own in spans.items() for a, b in pairwise(own)}
        stretches = (
            Stretch(*span, name) for name, own in spans.items() for span in own if span[1] > span[0]
        )
        holder: Stretch | None = None
        for stretch in sorted(stretches, key=lambda s: (s.start, -s.end)):
            if holder and holder.speaker != stretch.speaker:
                pause = resumes.get((holder.speaker, holder.end), math.inf) - holder.end
                goes_on = stretch.end <= holder.end or pause <= MAX_HOLDER_PAUSE_SECONDS
                if stretch.end - stretch.start < MAX_BACK_CHANNEL_SECONDS - 1e-9 and goes_on:
                    self.back_channels[stretch.speaker] += 1
                    continue
                if holder.end - stretch.start > MIN_INTERRUPTION_SECONDS + 1e-9:
                    self.interruptions.append((stretch.speaker, holder.speaker))
                else:
                    self.latencies[stretch.speaker].append(stretch.start - holder.end)
            last = self.turns[-1] if self.turns else None
            if last and last.speaker == stretch.speaker and stretch.start - last.end <= max_pause:
                self.turns[-1] = Stretch(last.start, stretch.end, last.speaker)
            else:
                self.turns.append(stretch)
            holder = stretch if holder is None or stretch.end > holder.end else holder
