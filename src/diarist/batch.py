"""Many recordings in one run: which there are, where each result goes, and keeping cores busy."""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from diarist.errors import DiaristError
from diarist.formats.rttm import as_field
from diarist.workers import Job, Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_POLL_SECONDS = 0.1
_MAX_FINISHED_WAITING = 256


def result_names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem, lengthened with its suffix or folder where two would be taken for one."""

    def key(name: str) -> str:
        return as_field(name).casefold()

    names = [path.stem for path in paths]
    for longer in (
        lambda path: path.name,
        lambda path: f"{path.absolute().parent.name}_{path.stem}",
        lambda path: f"{path.absolute().parent.name}_{path.name}",
    ):
        uses = Counter(map(key, names))
        names = [longer(p) if uses[key(n)] > 1 else n for p, n in zip(paths, names, strict=True)]
    taken: set[str] = set()
    for index, name in enumerate(names):
        number = 1
        while key(names[index]) in taken:
            number += 1
            names[index] = f"{name}_{number}"
        taken.add(key(names[index]))
    return [os.fsencode(name).decode(errors="replace") for name in names]


@dataclass(frozen=True)
class _Running(Generic[Item, Result]):
    item: Item
    job: Job
    future: Future[Result]


def run_all(
    items: Sequence[Item],
    task: Callable[[Item, Job], Result],
    workers: Workers,
    on_progress: Callable[[float], None] = lambda done: None,
) -> Iterator[tuple[Item, Result | DiaristError]]:
    """Each item with its result or its error, in order. One file is open for each thread."""
    waiting, finished = deque(items), 0
    started: deque[_Running[Item, Result]] = deque()
    try:
        while waiting or started:
            busy = [entry.future for entry in started if not entry.future.done()]
            while waiting and len(busy) < workers.threads and len(started) < _MAX_FINISHED_WAITING:
                item, job = waiting.popleft(), Job(workers)
                busy.append(workers.submit(lambda item=item, job=job: task(item, job)))  # type: ignore[misc]
                started.append(_Running(item, job, busy[-1]))
            if started[0].future.done():
                entry, finished = started.popleft(), finished + 1
                error = entry.future.exception()
                yield (
                    entry.item,
                    error if isinstance(error, DiaristError) else entry.future.result(),
                )
            else:
                wait(busy, _POLL_SECONDS, "FIRST_COMPLETED")
            on_progress(finished + sum(1 if e.future.done() else e.job.fraction for e in started))
    finally:
        for entry in started:
            entry.job.cancel()
