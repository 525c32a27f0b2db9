"""`diarist changes`"""

from __future__ import annotations

from functools import partial
from typing import Unpack

from diarist.analysis.plots import check_plot, plot_changes
from diarist.api.changes import ChangeFinder, ChangeOptions
from diarist.batch.inputs import find_inputs
from diarist.cli.batch import run_task
from diarist.cli.options import Audio, Output, Plot, spelt_out
from diarist.core.errors import OptionError


@spelt_out("Detection")
def command(
    audio: Audio,
    /,
    *,
    output: Output = Output(),
    plot: Plot = None,
    **options: Unpack[ChangeOptions],
) -> int:
    """Find the times at which the speaker or the setting changes. Nothing is downloaded.

    The formats are tsv (time and strength), csv and json.

    Example: `diarist changes news.mp3 --plot curve.png`
    """
    finder, draw = ChangeFinder(**options), None
    if plot:
        check_plot(plot, overwrite=output.overwrite)
        if len(find_inputs(audio)) > 1:
            raise OptionError("--plot draws one recording at a time")
        draw = partial(plot_changes, path=plot, overwrite=output.overwrite)
    return run_task(finder, audio, output, "finding changes", on_result=draw)
