"""What the commands that take `AUDIO... -o PATH` share: destinations, failures and progress."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from diarist import formats
from diarist.batch.inputs import STANDARD_INPUT, Input, find_inputs
from diarist.batch.ledger import Ledger
from diarist.batch.stores import is_url, opened, store_at
from diarist.cli.console import emit, report
from diarist.cli.options import Output
from diarist.core.errors import DiaristError, OptionError, OutputError
from diarist.results.diarization import Diarization
from diarist.runtime.files import check_output, identities
from diarist.runtime.scheduling import run_all
from diarist.runtime.workers import Workers

if TYPE_CHECKING:
    from diarist.audio import Source

Result = TypeVar("Result")
Found = TypeVar("Found")
OnProgress = Callable[[float], None]
Runner = Callable[[Sequence[Input], OnProgress], Iterator[tuple[Input, Found | DiaristError]]]


@dataclass(frozen=True)
class Writer(Generic[Result]):
    """How one kind of result becomes text."""

    suffixes: dict[str, str]
    """Of each format, the default first."""
    dumps: Callable[[Sequence[Result], str], str]
    show: Callable[[Result], None] | None = None
    """For a terminal."""


def _show_timeline(result: Diarization) -> None:
    from diarist.cli.timeline_view import show

    show(result)


TURNS = Writer(formats.WRITABLE, formats.dumps, _show_timeline)


def audio_source(location: str) -> Source:
    if location != STANDARD_INPUT:
        return location
    if sys.stdin.isatty():
        raise OptionError("- reads audio from standard input, but that is a terminal")
    return sys.stdin.buffer


def on_workers(work: Callable[[Source, str], Found], workers: Workers) -> Runner[Found]:
    """`work` gets the audio, its job and the name for its result."""

    def task(item: Input) -> Found:
        with opened(item.location) as source:
            return work(audio_source(str(source)), item.name)

    return lambda inputs, on_progress: run_all(inputs, task, workers, on_progress)


class Delivery(Generic[Result]):
    """Checks the outputs before any work is done, then writes each result where it belongs."""

    def __init__(self, locations: Sequence[str], output: Output, writer: Writer[Result]) -> None:
        self.inputs = find_inputs(locations)
        self.failures: list[tuple[str, str]] = []
        self._output, self._writer = output, writer
        self._held: list[Result] = []
        self._ledger: Ledger | None = None
        self._archive = any(item.from_folder for item in self.inputs)
        place = None if output.output == "-" else output.output
        many, path = len(self.inputs) > 1 or self._archive, Path(place or "")
        to_folder = place is not None and (
            path.is_dir() or place.endswith(("/", os.sep)) or (many and not formats.format_of(path))
        )
        if place and many and not to_folder:
            raise OptionError(f"{place}: several inputs need a folder, as in -o {path.stem}/")
        self._file = path.name if place and not to_folder else None
        self._store = store_at(place.removesuffix(self._file or "") or ".") if place else None
        self._format = formats.choose_format(
            path if self._file else None, output.format, writer.suffixes
        )

    def _result_name(self, item: Input) -> str:
        return self._file or f"{item.folder}{item.name}{self._writer.suffixes[self._format]}"

    def prepare(self, fingerprint: Callable[[], str] | None = None) -> None:
        """Drop the inputs that have nowhere to go. With a `fingerprint`, an archive resumes."""
        if not (store := self._store):
            return
        if self._archive and fingerprint:
            self._ledger = ledger = Ledger(store, f"{fingerprint()} {self._format}")
            left = [
                item
                for item in self.inputs
                if not ledger.is_done(self._result_name(item), item.stamp)
            ]
            if len(left) < len(self.inputs) and sys.stderr.isatty():
                report(
                    f"{len(self.inputs) - len(left)} of {len(self.inputs)} recordings are"
                    " already done"
                )
            self.inputs = left
        remote = is_url(store.locate(""))
        present = store.stamps() if remote else {}
        sources, clear = identities(Path(item.location) for item in self.inputs), []
        for item in self.inputs:
            target = store.locate(name := self._result_name(item))
            try:
                if not remote:
                    check_output(Path(target), overwrite=self._output.overwrite, inputs=sources)
                elif name in present and (not self._output.overwrite or target == item.location):
                    raise OutputError(f"{target}: already exists; use --overwrite to replace it")
                clear.append(item)
            except OutputError as error:
                self.fail(item.location, error)
        self.inputs = clear

    def fail(self, location: str, error: DiaristError) -> None:
        report(str(error))
        self.failures.append((location, str(error).removeprefix(f"{location}: ")))

    def results(self, runner: Runner[Found]) -> Iterator[tuple[Input, Found]]:
        """Failures are reported and skipped."""
        try:
            with progress_bar(len(self.inputs)) as on_progress:
                for item, outcome in runner(self.inputs, on_progress):
                    if isinstance(outcome, DiaristError):
                        self.fail(item.location, outcome)
                    else:
                        yield item, outcome
        finally:
            if self._ledger:
                self._ledger.record_failures(self.failures)

    def deliver(self, item: Input, result: Result) -> None:
        if not self._store:
            self._held.append(result)
            return
        name = self._result_name(item)
        write = (
            partial(self._ledger.write, name, item.stamp)
            if self._ledger
            else partial(self._store.write, name)
        )
        try:
            write(
                self._writer.dumps([result], self._format).encode(),
                overwrite=self._output.overwrite,
            )
        except OutputError as error:
            self.fail(item.location, error)

    def finish(self) -> int:
        """Print what has no file to go to, and give the exit status."""
        if self._writer.show and sys.stdout.isatty() and not self._output.format:
            for result in self._held:
                self._writer.show(result)
        elif self._format in ("json", "pyannote"):
            emit("".join(self._writer.dumps([result], self._format) for result in self._held))
        elif self._held:
            emit(self._writer.dumps(self._held, self._format))
        return int(bool(self.failures))

    def run(self, runner: Runner[Result]) -> int:
        for item, result in self.results(runner):
            self.deliver(item, result)
        return self.finish()


@contextmanager
def progress_bar(total: int) -> Iterator[OnProgress]:
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        row = bar.add_task(f"{total} recordings" if total > 1 else "listening", total=total)
        yield lambda done: bar.update(row, completed=done)
