"""Pictures of a change curve and of turn-taking statistics. They need Matplotlib."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diarist.core.errors import OptionError, require_extra
from diarist.results.drawing import SPEAKER_COLOURS
from diarist.runtime.files import atomic_output, check_output

if TYPE_CHECKING:
    from diarist.analysis.stats import Stats
    from diarist.change.detector import Changes

SUFFIXES = (".png", ".svg", ".pdf")
_MAX_BARS = 20


def check_plot(path: Path, *, overwrite: bool) -> None:
    """Fail before the work, not after it."""
    if path.suffix.lower() not in SUFFIXES:
        raise OptionError(f"{path}: a plot's name must end in {', '.join(SUFFIXES)}")
    require_extra("matplotlib", "plot")
    check_output(path, overwrite=overwrite)


def _figure(rows: int, columns: int, height_inches: float) -> tuple[Any, Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, height_inches), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False).ravel()
    for one in axes:
        one.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _save(figure: Any, path: Path, overwrite: bool) -> None:
    # A name in a script that the font lacks is no reason for a page of warnings.
    with atomic_output(path, overwrite=overwrite) as file, warnings.catch_warnings(action="ignore"):
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=120)


def plot_changes(found: Changes, path: Path, *, overwrite: bool) -> None:
    figure, (axes,) = _figure(1, 1, 3.5)
    axes.plot(found.times, found.curve, color=SPEAKER_COLOURS[0], linewidth=0.8)
    axes.plot(
        [p.time for p in found.peaks],
        [p.strength for p in found.peaks],
        "v",
        color=SPEAKER_COLOURS[3],
    )
    axes.set(xlabel="seconds", ylabel="strength of change")
    axes.set_title(f"{found.name}: {len(found.peaks)} changes", parse_math=False)
    _save(figure, path, overwrite)


def plot_stats(recordings: Sequence[Stats], path: Path, *, overwrite: bool) -> None:
    rows = [(stats, speaker) for stats in recordings for speaker in stats.speakers]
    shown = sorted(rows, key=lambda row: -row[1].talk_seconds)[:_MAX_BARS]
    names = [
        (s.speaker if len(recordings) == 1 else f"{r.recording}: {s.speaker}")[-40:]
        for r, s in shown
    ]
    figure, (talk, acts, rate) = _figure(1, 3, 2.5 + 0.25 * len(shown))
    places = range(len(shown))
    talk.barh(places, [s.talk_seconds for _, s in shown], color=SPEAKER_COLOURS[0])
    talk.set_yticks(places, names, parse_math=False)
    talk.set(xlabel="talk time, seconds", ylim=(len(shown) - 0.4, -0.6))
    for index, field in enumerate(("turns", "back_channels", "interruptions_made")):
        counts = [getattr(s, field) for _, s in shown]
        offsets = [place + (index - 1) * 0.27 for place in places]
        acts.barh(
            offsets, counts, 0.27, color=SPEAKER_COLOURS[index + 1], label=field.replace("_", " ")
        )
    acts.set(xlabel="count", yticks=[], ylim=talk.get_ylim())
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    rate.scatter(
        [s.talk_seconds for _, s in rows],
        [s.turns_per_minute for _, s in rows],
        color=SPEAKER_COLOURS[0],
    )
    rate.set(xlabel="talk time, seconds", ylabel="turns a minute")
    _save(figure, path, overwrite)
