"""How many changes were found, and how many were made up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from diarist.analysis.score import Totals, percent
from diarist.core.spans import join_spans
from diarist.core.timeline import Timeline
from diarist.core.units import Seconds

SAME_CHANGE_SECONDS = 0.5


@dataclass(frozen=True)
class ChangeScore(Totals):
    """The rates are in percent."""

    true_changes: int = 0
    found: int = 0
    hits: int = 0

    @property
    def detection_rate(self) -> float:
        return percent(self.hits, self.true_changes)

    @property
    def false_alarm_rate(self) -> float:
        """Of the changes found."""
        return percent(self.found - self.hits, self.found)

    @property
    def f1(self) -> float:
        return percent(2 * self.hits, self.true_changes + self.found)


def change_times(result: Timeline) -> list[Seconds]:
    """The edges of speech, silence and music. Edges under 0.5 s apart are one change, midway."""
    music = [(event.start, event.end) for event in result.events if event.kind == "music"]
    speech = [
        span for spans in result.spans().values() for span in join_spans(spans, SAME_CHANGE_SECONDS)
    ]
    groups: list[list[float]] = []
    for edge in sorted(edge for span in speech + music for edge in span):
        if groups and edge - groups[-1][0] < SAME_CHANGE_SECONDS:
            groups[-1].append(edge)
        else:
            groups.append([edge])
    return [
        (group[0] + group[-1]) / 2
        for group in groups
        if result.start < group[0] and group[-1] < result.end
    ]


def score_changes(
    truth: Sequence[Seconds], found: Sequence[Seconds], tolerance: Seconds
) -> ChangeScore:
    """Each true change can be found once. On a line, pairing in order gives the most pairs."""
    truth, hits, next_true = sorted(truth), 0, 0
    for time in sorted(found):
        while next_true < len(truth) and truth[next_true] < time - tolerance - 1e-9:
            next_true += 1
        if next_true < len(truth) and truth[next_true] <= time + tolerance + 1e-9:
            hits, next_true = hits + 1, next_true + 1
    return ChangeScore(len(truth), len(found), hits)
