"""`diarist changes`"""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

from diarist.analysis.plots import check_plot, plot_changes
from diarist.api.changes import find_changes
from diarist.api.listening import load
from diarist.change.curve import Pca
from diarist.change.detector import DistanceName, configured
from diarist.cli.options import Audio, Output, Plot, Threads
from diarist.cli.output import Delivery, Writer, on_workers
from diarist.core.errors import OptionError
from diarist.core.options import Stretch
from diarist.formats import changes
from diarist.runtime.workers import Workers


@Parameter(name="*", group="Detection")
@dataclass(frozen=True, kw_only=True)
class Detection:
    preset: Literal["default", "paper"] = "default"
    """The settings that the options below change."""
    distance: DistanceName | None = None
    """Between the Gaussians of the two windows."""
    pca: Pca | None = None
    """Project each window on its own principal axes, or both on common ones."""
    components: int | None = None
    """How many axes to keep."""
    window: float | None = None
    """Seconds on each side of a possible change."""
    step: float | None = None
    """Seconds between the points of the curve."""
    smoothing: float | None = None
    """Seconds of low-pass smoothing of the curve."""
    min_gap: float | None = None
    """The least number of seconds between two changes."""
    threshold: float | None = None
    """The least strength of a change."""


def command(
    audio: Audio,
    /,
    *,
    output: Output = Output(),
    detection: Detection = Detection(),
    stretch: Annotated[Stretch, Parameter(name="*")] = Stretch(),
    plot: Plot = None,
    threads: Threads = None,
) -> int:
    """Find the times at which the speaker or the setting changes. Nothing is downloaded.

    The formats are tsv (time and strength), csv and json.

    Example: `diarist changes news.mp3 --plot curve.png`
    """
    detector = configured(**asdict(detection))
    delivery = Delivery(audio, output, Writer(changes.SUFFIXES, changes.dumps))
    if plot:
        check_plot(plot, overwrite=output.overwrite)
        if len(delivery.inputs) > 1:
            raise OptionError("--plot draws one recording at a time")
    delivery.prepare()
    runner = on_workers(
        lambda source, _: find_changes(load(source, None, stretch), detector),
        Workers(threads),
    )
    for item, found in delivery.results(runner):
        delivery.deliver(item, (item.name, found.peaks))
        if plot:
            plot_changes(found, plot, overwrite=output.overwrite)
    return delivery.finish()
