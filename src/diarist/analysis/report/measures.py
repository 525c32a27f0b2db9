"""The columns of a report. Each is defined once, for a call and for any number together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import fmean, median
from typing import NamedTuple

from diarist.analysis.report.tally import Tally

Value = Callable[[Tally], float | None]


class Measure(NamedTuple):
    value: Value
    meaning: str
    notable: float | None = None
    """The least distance from the median call that is worth an analyst's time."""


def _of(quantity: str, combine: Callable[[Sequence[float]], float]) -> Value:
    return lambda tally: combine(tally[quantity]) if tally.get(quantity) else None


def _ratio(above: str, *below: str) -> Value:
    def value(tally: Tally) -> float | None:
        whole = sum(sum(tally.get(quantity, ())) for quantity in below)
        return sum(tally[above]) / whole if whole else None

    return value


def _of_holds(combine: Callable[[Sequence[float]], float]) -> Value:
    return lambda tally: combine(tally["holds"] or [0.0]) if "holds" in tally else None


MEASURES = {
    "duration_seconds": Measure(_of("duration", sum), "The length of the recording.", 120),
    "agent_talk_share": Measure(
        _ratio("agent_talk", "agent_talk", "customer_talk"),
        "The agent's talk time over the agent's and the customer's.",
        0.25,
    ),
    "holds": Measure(_of("hold_counts", sum), "Stretches of 2 s or more of music.", 2),
    "hold_seconds": Measure(_of_holds(sum), "Their length together.", 60),
    "longest_hold_seconds": Measure(_of_holds(max), "The longest of them."),
    "longest_silence_seconds": Measure(
        _of("silences", max), "Neither speech nor music, between the first word and the last.", 10
    ),
    "interruptions": Measure(_of("interruptions", sum), "By anybody, so it needs no roles."),
    "agent_interruptions_made": Measure(
        _of("agent_interruptions", sum), "The agent begins over 0.25 s before the customer ends.", 4
    ),
    "agent_interruptions_suffered": Measure(
        _of("customer_interruptions", sum), "The same, by the customer.", 4
    ),
    "longest_monologue_seconds": Measure(
        _of("monologues", max), "Anybody's longest turn with no pause over 3 s.", 30
    ),
    "agent_longest_monologue_seconds": Measure(_of("agent_monologues", max), "The agent's."),
    "agent_reply_latency_seconds": Measure(
        _of("agent_latencies", median),
        "The median gap before the agent replies, interruptions aside.",
        2,
    ),
    "customer_reply_latency_seconds": Measure(
        _of("customer_latencies", median), "The same, for the customer."
    ),
    "transfers": Measure(_of("transfers", sum), "One agent hands the call to another.", 2),
    "agent_words_per_minute": Measure(
        _ratio("agent_words", "agent_minutes_with_words"), "Over the agent's own talk time.", 60
    ),
    "customer_words_per_minute": Measure(
        _ratio("customer_words", "customer_minutes_with_words"), "Over the customer's."
    ),
}
"""Of a call. Over several calls, counts and times add up, and the others are pooled."""

MEANS = {
    "mean_duration_seconds": Measure(_of("duration", fmean), "Of a call."),
    "hold_seconds_per_call": Measure(
        lambda tally: sum(tally["holds"]) / len(tally["hold_counts"]) if "holds" in tally else None,
        "Over the calls whose holds are known.",
    ),
    "agent_interruptions_made_per_call": Measure(
        _of("agent_interruptions", fmean), "Over the calls whose roles are known."
    ),
}
"""What makes groups of different sizes comparable."""

_COUNTS = ("calls", "holds", "transfers", "interruptions", "_made", "_suffered")


def decimals(column: str) -> int | None:
    """How many are worth showing, or None if the column is not one of ours."""
    if column not in (*MEASURES, *MEANS, "calls"):
        return None
    return 0 if column.endswith((*_COUNTS, "_share", "_minute")) else 1


def measured(tally: Tally, measures: dict[str, Measure]) -> dict[str, float | None]:
    values = ((name, measure.value(tally)) for name, measure in measures.items())
    return {name: None if value is None else round(value, 3) for name, value in values}
