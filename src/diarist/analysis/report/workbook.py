"""A report as an Excel workbook."""

from __future__ import annotations

import io
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from typing import Any

from xlsxwriter import Workbook  # type: ignore[import-untyped]

from diarist.analysis.report.cells import UNKNOWN, heading
from diarist.analysis.report.measures import MEANS, MEASURES, decimals
from diarist.analysis.report.roles import AGENT
from diarist.analysis.report.tables import Report, Row
from diarist.core.errors import OutputError

_MAX_ROWS, _MAX_COLUMNS = 1 << 20, 1 << 14  # Excel's
_NUMBER_WIDTH, _MAX_WIDTH = 15, 70


def write(report: Report) -> bytes:
    if len(report.calls) >= _MAX_ROWS or len(report.calls[0]) > _MAX_COLUMNS:
        raise OutputError("the report is larger than a sheet can be; write CSV")
    terms = [
        {"column": heading(name), "meaning": measure.meaning}
        for name, measure in (MEASURES | MEANS).items()
    ]
    terms.append({"column": "(an empty cell)", "meaning": "Unknown, which is not zero."})
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheets = _Sheets(book)
        sheets.add("Calls", report.calls)
        sheets.add("Agents", report.totals(AGENT), totalled=True)
        if report.by:
            sheets.add("Groups", report.totals(report.by), totalled=True)
        sheets.add("Outliers", report.outliers)
        sheets.add("Left out", report.left_out())
        sheets.add("Terms", terms)
    return file.getvalue()


class _Sheets:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._style = cache(lambda form, bold: book.add_format({"num_format": form, "bold": bold}))
        header = {"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#dde5f0"}
        self._header = cache(lambda align: book.add_format(header | {"align": align}))

    def add(self, name: str, rows: Sequence[Row], *, totalled: bool = False) -> None:
        """A last row of totals stays out of the filter, so that sorting leaves it in place."""
        if not rows:
            return
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 1)
        sheet.set_row(0, 48 if any(decimals(column) is not None for column in rows[0]) else None)
        sheet.autofilter(0, 0, len(rows) - totalled, len(rows[0]) - 1)
        for x, column in enumerate(rows[0]):
            align = "left" if any(isinstance(row[column], str) for row in rows) else "right"
            sheet.write_string(0, x, heading(column), self._header(align))
            form, width = _number_format(column), _NUMBER_WIDTH
            for y, row in enumerate(rows, 1):
                value, bold = row[column], totalled and y == len(rows)
                y += bold  # Excel takes an adjoining row into the filter
                if value is None and totalled and x == 0:
                    value = UNKNOWN
                if name == "Outliers" and column == "measure":
                    value = heading(value)
                elif name == "Outliers":
                    form = _number_format(row["measure"])
                # Each type by its own call, since `write` makes formulas and links of text.
                if isinstance(value, str):
                    sheet.write_string(y, x, value, self._style("@", bold))
                    width = max(width, len(value) + 2)
                elif isinstance(value, date):
                    clock = " hh:mm:ss" * isinstance(value, datetime)
                    sheet.write_datetime(y, x, value, self._style(f"yyyy-mm-dd{clock}", bold))
                    width = max(width, 12 + len(clock))
                elif value is not None:
                    sheet.write_number(y, x, value, self._style(form, bold))
            sheet.set_column(x, x, min(width, _MAX_WIDTH))


def _number_format(column: str) -> str:
    if (places := decimals(column)) is None:
        return "General"
    return "0%" if column.endswith("_share") else "#,##0" + ".0" * places
