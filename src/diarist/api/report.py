"""A report on a call centre's calls."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Unpack

from diarist.analysis.report import Report, page
from diarist.analysis.report.metadata import Metadata
from diarist.analysis.report.roles import channel_roles
from diarist.analysis.report.tables import build_report, column_to_group
from diarist.api.results import ResultOptions, check_usable_on_result, narrowed
from diarist.api.stats import Sources
from diarist.batch.engine import Batch
from diarist.batch.task import files_behind
from diarist.core.declarations import public
from diarist.core.errors import DiaristError, OptionError
from diarist.core.options import channel_names
from diarist.formats import choose_format
from diarist.formats.table import write_rows
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike, check_output, identities, write_bytes
from diarist.runtime.workers import OnProgress

logger = logging.getLogger(__name__)

SUFFIXES = {"xlsx": ".xlsx", "html": ".html", "csv": ".csv"}


@public
def report(
    sources: PathLike | Iterable[PathLike | Diarization],
    output: PathLike | None = None,
    *,
    metadata: PathLike | None = None,
    by: str | None = None,
    format: str | None = None,
    overwrite: bool = False,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
    **options: Unpack[ResultOptions],
) -> Report:
    """A row for each call, totals for each agent, and the calls that stand out.

    >>> from diarist import Turn
    >>> call = Diarization([Turn(0, 6, "agent"), Turn(7, 11, "customer")])
    >>> report([call]).total["agent_talk_share"]
    0.6

    Parameters
    ----------
    sources
        Recordings or results, or folders of either. A bad file is listed in `failures`.
    output
        An .xlsx, .html or .csv file to write.
    metadata
        A CSV file with a row for each call, whose columns are joined by file name.
    by
        A column of the metadata, to give totals for each of its values.
    format
        xlsx, html or csv, where no suffix names it.
    """
    given = [sources] if isinstance(sources, PathLike) else list(sources)
    places = [place for place in given if not isinstance(place, Diarization)]
    target = None if output is None else Path(output)
    if target is None and (format or overwrite):
        raise OptionError("a format and overwrite go with an output")
    format = choose_format(target, format, SUFFIXES)
    inputs = [*places, metadata, *files_behind(options)]
    if target:
        check_output(target, overwrite=overwrite, inputs=identities(inputs))
    by_channel = channel_roles(channel_names(options))
    table = None if metadata is None else Metadata(Path(metadata))
    column_to_group(by, table)

    batch = _results(given, table, target, scheduler, progress, options)
    if not batch.results:
        raise DiaristError("there is no call to report on")
    made = build_report(batch.results, by_channel, table, by, batch.failures)
    if by_channel and not any(row["roles_from"] == "channels" for row in made.calls):
        raise OptionError("channel_names cannot be used, as no call has its speakers on channels")
    if unknown := sum(row["roles_from"] is None for row in made.calls):
        logger.warning(
            "nothing shows who the agent is in %d of %d calls; channel names, known speakers or"
            " more calls with their voices would",
            *(unknown, len(made.calls)),
        )
    if target:
        check_output(target, overwrite=overwrite, inputs=identities(batch.read))
        write_bytes(target, _dumps(made, format, grouped=by is not None), overwrite=overwrite)
    return made


def _results(
    given: Sequence[PathLike | Diarization],
    metadata: Metadata | None,
    target: Path | None,
    scheduler: str | None,
    progress: OnProgress | None,
    options: ResultOptions,
) -> Batch[Diarization]:
    held = [result for result in given if isinstance(result, Diarization)]
    if held:
        check_usable_on_result(options, ["channel_names"])
    sources = Sources(
        [place for place in given if not isinstance(place, Diarization)],
        besides=None if metadata is None else metadata.path,
    )
    batch = sources.read(options, scheduler, also=["channel_names"], words=False)
    batch.results[:0] = (narrowed(result, options) for result in held)
    if sources.audio:
        from diarist.api.diarizer import CallDiarizer

        if metadata:  # a table that does not fit is found before the hours of work
            metadata.match([*(result.name for result in batch.results), *sources.audio_names()])
        # Voices are never written, so a run that compares them has nothing to resume from.
        beside = target if options.get("known") else None
        sources.diarize(CallDiarizer, options, batch, beside, scheduler, progress)
    return batch


def _dumps(made: Report, format: str, *, grouped: bool) -> bytes:
    if format == "html":
        return page.write(made)
    if format == "csv":
        rows = (made.groups if made.by else made.agents) if grouped else made.calls
        return write_rows([rows[0], *(row.values() for row in rows)]).encode(errors="replace")
    from diarist.analysis.report import workbook

    return workbook.write(made)
