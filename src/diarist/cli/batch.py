"""The batch engine on a terminal: a progress bar, and results that have no file to go to."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from diarist.batch.engine import process
from diarist.batch.task import Result, Task
from diarist.cli.console import emit
from diarist.cli.options import Output
from diarist.core.errors import OptionError
from diarist.formats import choose_format
from diarist.results.diarization import Diarization
from diarist.runtime.files import reader
from diarist.runtime.workers import OnProgress

_ONE_DOCUMENT_EACH = ("json", "pyannote")


@contextmanager
def progress_bar(label: str) -> Iterator[OnProgress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        row = bar.add_task(label, total=1)
        yield lambda done: bar.update(row, completed=done)


def show_timeline(result: Diarization) -> None:
    from diarist.cli.timeline_view import show

    show(result)


def run_task(
    task: Task[Result],
    audio: Sequence[str],
    output: Output,
    label: str,
    *,
    show: Callable[[Result], None] | None = None,
    on_result: Callable[[Result], None] | None = None,
) -> int:
    """The exit status. `show` takes the place of the default format on a terminal."""
    place = None if output.output == "-" else output.output
    format = "" if place else choose_format(None, output.format, dict(task.suffixes))
    held: list[Result] = []
    if place is None:
        task.check_format(format)
        if output.overwrite and not on_result:
            raise OptionError("--overwrite goes with -o")

    def take(result: Result) -> None:
        if on_result:
            on_result(result)
        if place is None:
            held.append(result)

    with progress_bar(label) as progress:
        batch = process(
            task,
            audio,
            place,
            format=output.format if place else None,
            overwrite=output.overwrite and place is not None,
            scheduler=output.scheduler,
            progress=progress,
            on_result=take,
        )
    if show and sys.stdout.isatty() and not output.format:
        for result in held:
            show(result)
    elif held:
        for group in [[r] for r in held] if format in _ONE_DOCUMENT_EACH else [held]:
            emit(reader(task.dumps(group, format)).read())
    return int(bool(batch.failures))
