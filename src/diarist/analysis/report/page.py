"""A report as one HTML file, with no script and no request."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import groupby, islice

from diarist.analysis.report.cells import UNKNOWN, heading, shown
from diarist.analysis.report.charts import as_text, bar_chart, histogram
from diarist.analysis.report.measures import MEANS, MEASURES, decimals
from diarist.analysis.report.roles import AGENT
from diarist.analysis.report.tables import Report, Row

_HEADLINES = ("calls", *MEANS, "agent_talk_share", "transfers")
_SPREADS = (
    *("duration_seconds", "agent_talk_share", "hold_seconds", "longest_silence_seconds"),
    *("longest_monologue_seconds", "agent_reply_latency_seconds"),
)
_KNOWN_BY = ("agent_talk_share", "holds")
_COMPARED = ("calls", *MEANS, "agent_talk_share", "agent_reply_latency_seconds")
_MAX_BARS, _MAX_OUTLIERS_EACH = 25, 5
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def write(report: Report) -> bytes:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    head = (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Call report</title><style>{style}</style><h1>Call report</h1>"
    )
    return "\n".join([head, *_sections(report), "</html>\n"]).encode()


def _sections(report: Report) -> Iterator[str]:
    yield '<dl class="headlines">'
    for column in _HEADLINES:
        if (value := report.total[column]) is not None:
            yield f"<div><dt>{heading(column)}</dt><dd>{shown(value, column)}</dd></div>"
    yield "</dl>"
    roles, holds = (sum(r[c] is not None for r in report.calls) for c in _KNOWN_BY)
    yield (
        f"<p>Both roles are known in {roles:,} of the {len(report.calls):,} calls, and holds in"
        f" {holds:,}. An empty cell is unknown, which is not zero.</p>"
    )
    if report.failures:
        yield "<h2>Left out</h2>" + _table(report.left_out())
    yield from _outliers(report.outliers)
    if report.by:
        yield from _comparison(report, report.by)
    yield from _comparison(report, AGENT)
    yield '<h2>Calls</h2><div class="charts">'
    for column in _SPREADS:
        if values := [row[column] for row in report.calls if row[column] is not None]:
            yield histogram(column, values)
    yield f"</div><details><summary>Every call</summary>{_table(report.calls)}</details>"
    terms = [{"column": heading(c), "meaning": m.meaning} for c, m in (MEASURES | MEANS).items()]
    yield f"<details><summary>Terms</summary>{_table(terms)}</details>"


def _outliers(outliers: Sequence[Row]) -> Iterator[str]:
    yield "<h2>Outlying calls</h2>"
    listed = [
        row
        | {"measure": heading(measure)}
        | {column: shown(row[column], measure) for column in ("value", "median")}
        for measure, rows in groupby(outliers, lambda row: row["measure"])
        for row in islice(rows, _MAX_OUTLIERS_EACH)
    ]
    if len(listed) < len(outliers):
        yield f"<p>The furthest out of {len(outliers):,}; the workbook has them all.</p>"
    yield _table(listed, ("value", "median")) if listed else "<p>No call stands out.</p>"


def _comparison(report: Report, key: str) -> Iterator[str]:
    rows: list[Row] = [r | {key: UNKNOWN} if r[key] is None else r for r in report.totals(key)]
    *groups, _ = rows
    yield f"<h2>By {as_text(key)}</h2>"
    if len(groups) > _MAX_BARS:
        yield f"<p>The charts show the {_MAX_BARS} with the most calls.</p>"
        groups = sorted(groups, key=lambda row: -row["calls"])[:_MAX_BARS]
    yield '<div class="charts">'
    for column in _COMPARED if len(groups) > 1 else ():
        if bars := [(str(row[key]), row[column]) for row in groups if row[column] is not None]:
            yield bar_chart(column, bars)
    yield f'</div><div class="totalled">{_table(rows)}</div>'


def _table(rows: Sequence[Row], numbers: Iterable[str] = ()) -> str:
    """Without the columns that are empty throughout."""
    columns = [column for column in rows[0] if any(row[column] is not None for row in rows)]
    kinds = {c: ' class="n"' * (c in numbers or decimals(c) is not None) for c in columns}
    head = "".join(f"<th{kinds[c]}>{as_text(heading(c))}" for c in columns)
    body = "\n".join(
        "<tr>" + "".join(f"<td{kinds[c]}>{as_text(shown(row[c], c))}" for c in columns)
        for row in rows
    )
    return f'<div class="table" tabindex="0"><table><thead><tr>{head}<tbody>{body}</table></div>'
