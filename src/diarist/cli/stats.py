"""`diarist stats`"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from diarist import formats
from diarist.analysis.plots import check_plot, plot_stats
from diarist.analysis.stats import SpeakerStats, Stats, stats, talk_and_turn_correlation
from diarist.api.results import files_in
from diarist.cli.console import format_table, printable, write_out
from diarist.cli.options import Diarizing, Output, Overwrite, Plot
from diarist.cli.output import TURNS, Delivery, on_workers
from diarist.core.errors import DiaristError
from diarist.formats.table import write_rows
from diarist.results.diarization import Diarization, load_all
from diarist.runtime.files import check_output, identities, media_files

SUFFIXES = {"table": ".txt", "json": ".json", "csv": ".csv", "tsv": ".tsv"}
_HEADINGS = ["speaker", "talk s", "share", "turns", "/min", "mean s", "max s", "overlap s"]
_HEADINGS += ["cuts in", "is cut", "back-ch.", "reply s"]
_TOTALS = ("duration_seconds", "silence_seconds", "overlap_seconds", "music_seconds")


def command(
    sources: list[str],
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    format: str | None = None,
    overwrite: Overwrite = False,
    plot: Plot = None,
    diarizing: Diarizing = Diarizing(),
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
    name = formats.choose_format(output, format, SUFFIXES)
    saved, audio = _sorted_by_kind(sources)
    inputs = [*saved, *map(Path, audio)]
    if output:
        check_output(output, overwrite=overwrite, inputs=identities(inputs))
    if plot:
        check_plot(plot, overwrite=overwrite)
    delivery = Delivery(audio, Output(), TURNS)
    recordings = [stats(result) for result in _results(saved, delivery, diarizing)]
    if recordings:
        write_out(_dumps(recordings, name), output, inputs, overwrite=overwrite)
        if plot:
            plot_stats(recordings, plot, overwrite=overwrite)
    return int(bool(delivery.failures))


def _sorted_by_kind(sources: list[str]) -> tuple[list[Path], list[str]]:
    """Files of turns, and audio. A folder that holds audio stands for its audio."""
    saved, audio = [], []
    for source in sources:
        path = Path(source)
        if (
            path.is_dir()
            and not media_files(path)
            and (found := files_in(path, formats.WRITABLE.values()))
        ):
            saved += found
        elif formats.format_of(path):
            saved.append(path)
        else:
            audio.append(source)
    return saved, audio


def _results(
    saved: list[Path], delivery: Delivery[Diarization], diarizing: Diarizing
) -> Iterator[Diarization]:
    for path in saved:
        try:
            yield from load_all(path)
        except DiaristError as error:
            delivery.fail(str(path), error)
    if delivery.inputs:
        from diarist.api.diarizer import Diarizer

        diarizer = Diarizer(**diarizing.options())
        diarizer.load()
        runner = on_workers(lambda source, _: diarizer.run(source), diarizer.workers)
        for item, result in delivery.results(runner):
            yield result.replace(name=item.folder + item.name)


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
        f"{total.removesuffix('_seconds')} {getattr(found, total):.1f} s" for total in _TOTALS
    )
    pairs = [
        (first, second, n)
        for first, counts in found.follows.items()
        for second, n in counts.items()
    ]
    follows = (
        "\n" + format_table(["after", "comes", "times"], pairs, text_columns=2) if pairs else ""
    )
    speakers = format_table(_HEADINGS, map(cells, found.speakers))
    return f"{printable(found.recording)}: {totals}\n\n{speakers}{follows}"
