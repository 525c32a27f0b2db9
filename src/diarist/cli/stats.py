"""`diarist stats`"""

from __future__ import annotations

import json
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter

from diarist import formats
from diarist.analysis.plots import check_plot, plot_stats
from diarist.analysis.stats import SpeakerStats, Stats, stats, talk_and_turn_correlation
from diarist.api.results import ResultOptions
from diarist.api.stats import collect
from diarist.batch.task import files_behind
from diarist.cli.batch import progress_bar
from diarist.cli.console import format_table, printable, write_out
from diarist.cli.options import Overwrite, Plot, Scheduler, spelt_out
from diarist.formats.table import write_rows
from diarist.runtime.files import check_output, identities

SUFFIXES = {"table": ".txt", "json": ".json", "csv": ".csv", "tsv": ".tsv"}
_HEADINGS = ["speaker", "talk s", "share", "turns", "/min", "mean s", "max s", "overlap s"]
_HEADINGS += ["interruptions\nmade", "interruptions\nsuffered", "back-\nchannels", "reply s"]
_TOTALS = ("duration_seconds", "silence_seconds", "overlap_seconds", "music_seconds")


@spelt_out("Diarizing")
def command(
    sources: list[str],
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    format: str | None = None,
    overwrite: Overwrite = False,
    plot: Plot = None,
    scheduler: Scheduler = None,
    **options: Unpack[ResultOptions],
) -> int:
    """Talk time, turns, interruptions and back-channels, for each speaker of each recording.

    Example: `diarist stats calls/ -o calls.csv`

    Parameters
    ----------
    sources
        Recordings or results, or folders of either.
    output
        The file to write; its suffix picks the format. Otherwise a table is printed.
    format
        table, json, csv or tsv, where no suffix names it.
    """
    output = None if str(output) == "-" else output
    name = formats.choose_format(output, format, SUFFIXES)
    inputs = [*sources, *files_behind(options)]
    if output:
        check_output(output, overwrite=overwrite, inputs=identities(inputs))
    if plot:
        check_plot(plot, overwrite=overwrite)
    with progress_bar("diarizing") as progress:
        batch = collect(
            sources,
            words=False,
            resume_beside=output,
            scheduler=scheduler,
            progress=progress,
            **options,
        )
    if recordings := list(map(stats, batch.results)):
        write_out(_dumps(recordings, name), output, [*inputs, *batch.read], overwrite=overwrite)
        if plot:
            plot_stats(recordings, plot, overwrite=overwrite)
    return int(bool(batch.failures))


def _dumps(recordings: list[Stats], format: str) -> str:
    correlation = talk_and_turn_correlation(recordings)
    if format == "json":
        document = {
            "recordings": list(map(asdict, recordings)),
            "talk_and_turn_rate_correlation": correlation,
        }
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    if format == "table":
        closing = f"\ntalk time against turns a minute: r = {correlation}\n"
        return "\n".join(map(_table, recordings)) + closing * (
            len(recordings) > 1 and correlation is not None
        )
    header = [
        "recording",
        *(field.name for field in fields(SpeakerStats)),
        *(f"recording_{t}" for t in _TOTALS),
    ]
    rows = (
        [found.recording, *own, *(getattr(found, total) for total in _TOTALS)]
        for found in recordings
        for own in list(map(astuple, found.speakers)) or [(None,) * len(_HEADINGS)]
    )
    return write_rows([header, *rows], "," if format == "csv" else "\t")


def _table(found: Stats) -> str:
    def cells(speaker: SpeakerStats) -> list[object]:
        shown = [
            "-" if v is None else f"{v:.1f}" if isinstance(v, float) else v
            for v in astuple(speaker)
        ]
        return [*shown[:2], f"{speaker.talk_share:.0%}", *shown[3:]]

    totals = ", ".join(
        f"{total.removesuffix('_seconds')} {seconds:.1f} s"
        for total in _TOTALS
        if (seconds := getattr(found, total)) is not None
    )
    pairs = [
        (first, second, n)
        for first, counts in found.follows.items()
        for second, n in counts.items()
    ]
    follows = (
        "\n" + format_table(["after", "comes", "times"], pairs, text_columns=2) if pairs else ""
    )
    upper, _, lower = zip(*(heading.rpartition("\n") for heading in _HEADINGS), strict=True)
    speakers = format_table(upper, [lower, *map(cells, found.speakers)])
    return f"{printable(found.recording)}: {totals}\n\n{speakers}{follows}"
