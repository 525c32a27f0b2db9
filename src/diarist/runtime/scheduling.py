"""Run many jobs on one set of workers, and hand their results back in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from diarist.core.errors import DiaristError
from diarist.runtime.workers import Job, Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_POLL_SECONDS = 0.1
_MAX_FINISHED_WAITING = 256


@dataclass(frozen=True)
class _Running(Generic[Item, Result]):
    item: Item
    job: Job
    future: Future[Result]


def run_all(
    items: Sequence[Item],
    task: Callable[[Item], Result],
    workers: Workers,
    on_progress: Callable[[float], None] = lambda done: None,
) -> Iterator[tuple[Item, Result | DiaristError]]:
    """Each item with its result or its error, in order.

    Some items wait in the pool, so that no thread idles while a result is being written.
    """
    waiting, finished = deque(items), 0
    started: deque[_Running[Item, Result]] = deque()
    try:
        while waiting or started:
            busy = [entry.future for entry in started if not entry.future.done()]
            while (
                waiting and len(busy) < 2 * workers.threads and len(started) < _MAX_FINISHED_WAITING
            ):
                item, job = waiting.popleft(), Job(workers)
                busy.append(job.start(partial(task, item)))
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
