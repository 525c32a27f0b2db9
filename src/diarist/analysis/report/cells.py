"""A report's headings and values in words, for the page, the workbook and the terminal."""

from __future__ import annotations

from typing import Any

from diarist.analysis.report.measures import decimals

UNKNOWN = "(unknown)"
"""The group of calls that have no agent, or no value to group by."""


def heading(column: str) -> str:
    """
    >>> heading("hold_seconds_per_call"), heading("their_own")
    ('hold per call (s)', 'their_own')
    """
    if decimals(column) is None and column != "roles_from":
        return column
    return column.replace("_seconds", "").replace("_", " ") + " (s)" * ("_seconds" in column)


def shown(value: Any, column: str) -> str:
    if value is None:
        return ""
    if (places := decimals(column)) is None:
        return str(value)
    return f"{value:.0%}" if column.endswith("_share") else f"{value:,.{places}f}"
