"""`diarist report`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist.analysis.report.cells import UNKNOWN, shown
from diarist.analysis.report.roles import AGENT
from diarist.api.report import report
from diarist.api.results import ResultOptions
from diarist.cli.batch import progress_bar
from diarist.cli.console import emit_table
from diarist.cli.options import Overwrite, Scheduler, spelt_out

_PRINTED = {
    "calls": ("", "calls"),
    "mean_duration_seconds": ("mean", "duration s"),
    "agent_talk_share": ("agent", "talk share"),
    "hold_seconds_per_call": ("hold s", "per call"),
    "agent_interruptions_made": ("interruptions", "made"),
    "agent_interruptions_suffered": ("interruptions", "suffered"),
    "transfers": ("", "transfers"),
}


@spelt_out("Diarizing")
def command(
    sources: list[str],
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    metadata: Path | None = None,
    by: str | None = None,
    format: str | None = None,
    overwrite: Overwrite = False,
    scheduler: Scheduler = None,
    **options: Unpack[ResultOptions],
) -> int:
    """A row for each call, totals for each agent, and the calls that stand out.

    Example: `diarist report calls/ -o week.xlsx --channel-names agent,customer`

    Parameters
    ----------
    sources
        Recordings or results, or folders of either.
    output
        An .xlsx, .html or .csv file. Otherwise the main totals are printed.
    metadata
        A CSV file with a row for each call, whose columns are joined by file name.
    by
        A column of the metadata, to give totals for each of its values.
    format
        xlsx, html or csv, where no suffix names it.
    """
    output = None if str(output) == "-" else output
    with progress_bar("diarizing") as progress:
        made = report(
            sources,
            output,
            metadata=metadata,
            by=by,
            format=format,
            overwrite=overwrite,
            scheduler=scheduler,
            progress=progress,
            **options,
        )
    if output is None:
        key = made.by or AGENT
        upper, lower = zip(("", key), *_PRINTED.values(), strict=True)
        rows = (
            [shown(row[key], key) or UNKNOWN, *(shown(row[c], c) or "-" for c in _PRINTED)]
            for row in made.totals(key)
        )
        emit_table(upper, [lower, *rows])
    return int(bool(made.failures))
