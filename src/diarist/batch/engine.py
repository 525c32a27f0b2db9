"""Do one task for many recordings, with progress, resuming, a list of failures and Dask."""

from __future__ import annotations

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic

from diarist.batch.destination import Destination
from diarist.batch.inputs import Input, find_inputs
from diarist.batch.runner import Executor, LocalExecutor, run_all
from diarist.batch.stores import without_file_scheme
from diarist.batch.task import Result, Task
from diarist.core.declarations import public
from diarist.core.errors import DiaristError, OptionError
from diarist.runtime.files import PathLike, is_media
from diarist.runtime.workers import OnProgress

logger = logging.getLogger(__name__)


@dataclass
class Batch(Generic[Result]):
    """What became of each recording."""

    results: list[Result] = field(default_factory=list)
    """In order, from a run that had neither an `output` nor an `on_result`."""
    written: dict[str, str] = field(default_factory=dict)
    """For each input, the file that was written."""
    skipped: dict[str, str] = field(default_factory=dict)
    """For each input that an earlier run did, the file that was left alone."""
    failures: dict[str, str] = field(default_factory=dict)
    """For each input that failed, the cause."""
    read: list[str] = field(default_factory=list, repr=False)
    """Every file that was an input."""
    errors: list[DiaristError] = field(default_factory=list, repr=False)
    """The same as they were raised."""

    def fail(self, location: PathLike, error: DiaristError) -> None:
        logger.error("%s", error)
        self.failures[os.fspath(location)] = str(error).removeprefix(f"{location}: ")
        self.errors.append(error.with_traceback(None))  # its frames would hold the audio

    @contextmanager
    def trying(self, location: str) -> Iterator[None]:
        """A bad file is reported, and does not stop the others."""
        try:
            yield
        except DiaristError as error:
            self.fail(location, error)


@public
def process(
    task: Task[Result],
    sources: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    format: str | None = None,
    overwrite: bool = False,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
    on_result: Callable[[Result], object] | None = None,
    outside: PathLike | None = None,
) -> Batch[Result]:
    """Do a task for every recording in some files, folders or URLs. A folder resumes.

    Parameters
    ----------
    task
        A `Diarizer`, `Transcriber`, `Tracker`, `Linker`, `Redactor`, `EventFinder` or
        `ChangeFinder`.
    output
        A file, or a folder in which the inputs are mirrored. Otherwise the results are returned.
    format
        Of the files written, where no suffix names it.
    overwrite
        Replace files that exist.
    scheduler
        The address of a Dask scheduler whose workers do the task.
    progress
        Called now and then with the share that is done.
    on_result
        Called with each result.
    outside
        A subfolder of the sources that is not searched. An output of audio never is.
    """
    places = [sources] if isinstance(sources, str | os.PathLike) else sources
    writes_audio = any(is_media(f"a{suffix}") for suffix in task.suffixes.values())
    locations = [without_file_scheme(os.fspath(place)) for place in places]
    output = None if output is None else without_file_scheme(os.fspath(output))
    inputs = find_inputs(locations, output if writes_audio and output else outside)
    task.check_count(len(inputs))
    batch: Batch[Result] = Batch(read=[item.location for item in inputs])
    destination = None
    if output is not None:
        destination = Destination(
            output, inputs, task.suffixes, format, overwrite=overwrite, also_read=task.inputs()
        )
        task.check_format(destination.format)
    elif format or overwrite:
        raise OptionError("a format and overwrite go with an output")
    with ExitStack() as stack:
        executor = stack.enter_context(closing(_executor(task, scheduler)))
        if destination and any(item.from_folder for item in inputs):
            ledger = stack.enter_context(destination.resumable(executor.fingerprint()))
            stack.callback(ledger.record_failures, batch.failures)
        finish = task.sequence()
        if destination:
            inputs = _still_to_do(inputs, destination, batch, in_sequence=finish is not None)
        if inputs:
            executor.fingerprint()  # a missing model fails once, not for each recording
        in_order = finish is not None or destination is None
        outcomes = run_all(inputs, executor, progress or (lambda done: None), in_order=in_order)
        for item, found in stack.enter_context(closing(outcomes)):
            with batch.trying(item.location):
                if isinstance(found, DiaristError):
                    raise found
                result = finish(found) if finish else found
                if destination:
                    content = task.dumps([result], destination.format)
                    _deliver(item, content, destination, batch, in_sequence=finish is not None)
                if on_result or not destination:
                    (on_result or batch.results.append)(result)
    return batch


def _executor(task: Task[Any], scheduler: str | None) -> Executor:
    if scheduler is None:
        return LocalExecutor(task)
    if task.workers.chosen:
        raise OptionError("threads cannot be set with a scheduler; each Dask worker has its own")
    from diarist.batch.cluster import DaskExecutor

    return DaskExecutor(scheduler, task)


def _still_to_do(
    inputs: Sequence[Input], destination: Destination, batch: Batch[Any], *, in_sequence: bool
) -> list[Input]:
    """Those that are not done and have somewhere to go. A sequence is worked through whole."""
    ledger, left = destination.ledger, []
    for item in inputs:
        name = destination.name(item)
        if ledger and not in_sequence and ledger.is_done(name, item.stamp):
            batch.skipped[item.location] = destination.locate(item)
            continue
        with batch.trying(item.location):
            if not (ledger and in_sequence and ledger.made(name)):
                destination.check(item)
            left.append(item)
    if batch.skipped:
        logger.info("%d of %d recordings are already done", len(batch.skipped), len(inputs))
    # New labels would not agree with those in the files that are in the way.
    return [] if in_sequence and batch.failures else left


def _deliver(
    item: Input, content: Any, destination: Destination, batch: Batch[Any], *, in_sequence: bool
) -> None:
    stamp = item.stamp
    if in_sequence:  # it depends on other inputs too, so only its content shows it unchanged
        stamp = hashlib.sha256(content).hexdigest()
        if destination.ledger and destination.ledger.is_done(destination.name(item), stamp):
            batch.skipped[item.location] = destination.locate(item)
            return
        destination.check(item)
    destination.write(item, stamp, content)
    batch.written[item.location] = destination.locate(item)
