"""From the results of many calls to the rows of a report."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import quantiles
from typing import Any

from diarist.analysis.report.measures import MEANS, MEASURES, measured
from diarist.analysis.report.metadata import Metadata
from diarist.analysis.report.roles import AGENT, find_roles
from diarist.analysis.report.tally import Leg, Tally, pooled, tally_call
from diarist.core.errors import OptionError
from diarist.formats.fields import printable
from diarist.results.diarization import Diarization

Row = dict[str, Any]
"""Text, numbers and dates by column. None is unknown."""

_OWN_COLUMNS = ("call", AGENT, "roles_from", "calls", *MEASURES, *MEANS)
_MIN_CALLS_FOR_OUTLIERS = 8  # quartiles of fewer mean nothing
_FAR_OUT = 3  # Tukey's outer fences, in interquartile ranges


@dataclass(frozen=True, repr=False)
class Report:
    """Each table is a list of dicts, as `pandas.DataFrame` takes. None is unknown."""

    calls: list[Row]
    agents: list[Row]
    total: Row
    outliers: list[Row]
    by: str | None = None
    groups: list[Row] = field(default_factory=list)
    """One row for each value in the column `by`."""
    failures: dict[str, str] = field(default_factory=dict)
    """For each file that is left out, the cause."""

    def __repr__(self) -> str:
        return f"<Report of {len(self.calls)} calls>"

    def totals(self, column: str) -> list[Row]:
        """The agents or the groups, and then all calls."""
        rows = self.agents if column == AGENT else self.groups
        return [*rows, {column: "all calls", **self.total}]

    def left_out(self) -> list[Row]:
        return [{"file": file, "cause": cause} for file, cause in self.failures.items()]


def joined_titles(metadata: Metadata | None) -> dict[str, str]:
    """What each of their columns is called among ours. Their `agent` takes the place of ours."""

    def title(theirs: str) -> str:
        if theirs.casefold() == AGENT:
            return AGENT
        return f"{theirs} (metadata)" if theirs.casefold() in _OWN_COLUMNS else theirs

    return {theirs: title(theirs) for theirs in (metadata.titles if metadata else ())}


def column_to_group(by: str | None, metadata: Metadata | None) -> str | None:
    """None for the agent, by whom every report is grouped."""
    if by is None or (wanted := by.strip().casefold()) == AGENT:
        return None
    titles = joined_titles(metadata)
    for theirs, ours in titles.items():
        if theirs.casefold() == wanted:
            return ours
    if not metadata:
        raise OptionError(f"there is no column {by!r} to group by, as no metadata is given")
    raise OptionError(f"{metadata.path}: has no column {by!r}; it has {', '.join(titles)}")


def build_report(
    results: Sequence[Diarization],
    by_channel: Mapping[int, str],
    metadata: Metadata | None,
    by: str | None,
    failures: Mapping[str, str],
) -> Report:
    by, titles = column_to_group(by, metadata), joined_titles(metadata)
    theirs = metadata.rows_for([r.name for r in results]) if metadata else [{}] * len(results)
    calls, tallies, legs = [], [], []
    for result, roles, given in zip(results, find_roles(results, by_channel), theirs, strict=True):
        tally, own_legs = tally_call(result, roles)
        extra = {titles[title]: value for title, value in given.items()}
        if (agent := extra.pop(AGENT, None)) is not None:
            own_legs = [Leg(str(agent), tally)]
        names = ", ".join(dict.fromkeys(leg.agent for leg in own_legs if leg.agent))
        row = {"call": result.name, AGENT: names or None, "roles_from": roles.evidence}
        calls.append(row | measured(tally, MEASURES) | extra)
        tallies.append(tally)
        legs += own_legs
    return Report(
        calls,
        agents=_grouped(AGENT, ((leg.agent, leg.tally) for leg in legs)),
        total=_together(tallies),
        outliers=_outliers(calls),
        by=by,
        groups=_grouped(by, zip((row[by] for row in calls), tallies, strict=True)) if by else [],
        failures=dict(failures),
    )


def _together(tallies: Sequence[Tally]) -> Row:
    return {"calls": len(tallies), **measured(pooled(tallies), MEANS | MEASURES)}


def _grouped(column: str, keyed: Iterable[tuple[Any, Tally]]) -> list[Row]:
    """Spellings that differ only in case or spacing are one group, under the first of them."""
    groups, spellings = defaultdict(list), dict[str, str]()
    for key, tally in keyed:
        if isinstance(key, str):
            plain = unicodedata.normalize("NFKC", printable(key)).casefold()
            key = spellings.setdefault(" ".join(plain.split()), key)
        groups[key].append(tally)

    def order(key: Any) -> tuple[bool, Any]:  # so that voice 2 comes before voice 10
        if isinstance(key, str):
            key = [word.zfill(20) if word.isdecimal() else word for word in key.casefold().split()]
        return key is None, key

    return [{column: key, **_together(groups[key])} for key in sorted(groups, key=order)]


def _outliers(calls: Sequence[Row]) -> list[Row]:
    """For each measure, the furthest out first."""
    found: list[Row] = []
    for name, measure in MEASURES.items():
        known = [row for row in calls if row[name] is not None]
        if measure.notable is None or len(known) < _MIN_CALLS_FOR_OUTLIERS:
            continue
        low, usual, high = quantiles([row[name] for row in known], method="inclusive")
        some = [row[name] for row in known if row[name]]
        if usual == 0 and len(some) >= _MIN_CALLS_FOR_OUTLIERS:  # or every hold would stand out
            low, _, high = quantiles(some, method="inclusive")
        reach = _FAR_OUT * (high - low)
        far = [
            row
            for row in known
            if not low - reach <= row[name] <= high + reach
            and abs(row[name] - usual) >= measure.notable
            and (row[name] > usual or name.endswith(("_share", "_minute")))  # less is no fault
        ]
        found += (
            {"call": row["call"], AGENT: row[AGENT], "measure": name}
            | {"value": row[name], "median": round(usual, 3)}
            for row in sorted(far, key=lambda row: -abs(row[name] - usual))
        )
    return found
