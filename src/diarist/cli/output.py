"""What the commands that take `AUDIO... -o PATH` share: inputs, destinations and progress."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Generic, TypeVar

from cyclopts import Parameter

from diarist import formats
from diarist.batch import result_names, run_all
from diarist.cli.console import emit, report
from diarist.errors import DiaristError, OptionError, OutputError
from diarist.files import check_output, identities, write_bytes
from diarist.timeline import Diarization
from diarist.workers import Job, Workers

if TYPE_CHECKING:
    from diarist.audio import Source

Result = TypeVar("Result")

STANDARD_INPUT = Path("-")
Audio = Annotated[
    list[Path],
    Parameter(allow_leading_hyphen=False, help="Audio or video files; - is standard input."),
]
Threads = Annotated[
    int | None, Parameter(help="The default is every core that the process may use.")
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Output:
    output: Annotated[str | None, Parameter(alias="-o")] = None
    """A file, whose suffix picks the format, or FOLDER/ for one file a recording."""
    format: str | None = None
    """The format, where no suffix names it."""
    overwrite: bool = False
    """Replace files that exist."""


@dataclass(frozen=True)
class Writer(Generic[Result]):
    """How one kind of result becomes text."""

    choose: Callable[[Path | None, str | None], str]
    """The format's name, from the output file and the format asked for."""
    suffix: Callable[[str], str]
    dumps: Callable[[Sequence[Result], str], str]
    show: Callable[[Result], None] | None = None
    """For a terminal."""


def _show_timeline(result: Diarization) -> None:
    from diarist.cli.timeline_view import show

    show(result)


TURNS = Writer(
    formats.output_format, lambda name: formats.FORMATS[name].suffix, formats.dumps, _show_timeline
)


@dataclass(frozen=True)
class Task:
    path: Path
    name: str
    target: Path | None

    @property
    def source(self) -> Source:
        return sys.stdin.buffer if self.path == STANDARD_INPUT else self.path


class Delivery(Generic[Result]):
    """Checks the outputs before any work is done, then writes each result where it belongs."""

    def __init__(self, paths: Sequence[Path], output: Output, writer: Writer[Result]) -> None:
        self._output, self._writer = output, writer
        self._held: list[Result] = []
        self.failures = 0
        paths = list(dict.fromkeys(paths))
        if STANDARD_INPUT in paths and sys.stdin.isatty():
            raise OptionError("- reads audio from standard input, but that is a terminal")
        place = None if output.output in (None, "-") else Path(output.output or "")
        to_folder = place is not None and (
            place.is_dir()
            or str(output.output).endswith(("/", os.sep))
            or (len(paths) > 1 and formats.format_of(place) is None)
        )
        if place and not to_folder and len(paths) > 1:
            raise OptionError(f"{place}: several inputs need a folder, as in -o {place.stem}/")
        self._format = writer.choose(None if to_folder else place, output.format)
        names = result_names([Path("stdin") if path == STANDARD_INPUT else path for path in paths])
        inputs, self.tasks = identities(paths), []
        for path, name in zip(paths, names, strict=True):
            target = (
                place / f"{name}{writer.suffix(self._format)}" if place and to_folder else place
            )
            try:
                if target:
                    check_output(target, overwrite=output.overwrite, inputs=inputs)
                self.tasks.append(Task(path, name, target))
            except OutputError as error:
                self.fail(error)

    def fail(self, error: DiaristError) -> None:
        report(str(error))
        self.failures += 1

    def results(
        self, work: Callable[[Task, Job], Result], workers: Workers
    ) -> Iterator[tuple[Task, Result]]:
        """Failures are reported and skipped."""
        with progress_bar(len(self.tasks)) as on_progress:
            for task, outcome in run_all(self.tasks, work, workers, on_progress):
                if isinstance(outcome, DiaristError):
                    self.fail(outcome)
                else:
                    yield task, outcome

    def deliver(self, task: Task, result: Result) -> None:
        if task.target is None:
            self._held.append(result)
            return
        try:
            text = self._writer.dumps([result], self._format)
            write_bytes(task.target, text.encode(), overwrite=self._output.overwrite)
        except OutputError as error:
            self.fail(error)

    def finish(self) -> int:
        """Print what has no file to go to, and give the exit status."""
        if self._writer.show and sys.stdout.isatty() and not self._output.format:
            for result in self._held:
                self._writer.show(result)
        elif self._format == "json":
            emit("".join(self._writer.dumps([result], self._format) for result in self._held))
        elif self._held:
            emit(self._writer.dumps(self._held, self._format))
        return int(self.failures > 0)

    def run(self, work: Callable[[Task, Job], Result], workers: Workers) -> int:
        for task, result in self.results(work, workers):
            self.deliver(task, result)
        return self.finish()


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[float], None]]:
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        row = bar.add_task(f"{total} recordings" if total > 1 else "listening", total=total)
        yield lambda done: bar.update(row, completed=done)
