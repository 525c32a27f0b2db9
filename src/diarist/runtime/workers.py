"""One set of threads that serves whole files and the blocks inside them.

Stages take data and return data. The job that they run in follows them as a context variable, so
`parallel_map` and `stage` find its threads, its progress and whether it was cancelled.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

OnProgress = Callable[[float], object]
"""Takes the share of the work that is done, from 0 to 1."""

POLL_SECONDS = 0.1
_NEARLY_DONE = 0.99


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _SerialBlas:
    """Holds BLAS to one thread while any task runs: its own threads would fight ours."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._controller = cache(ThreadpoolController)

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                # threadpoolctl ignores later limits unless the thread that set one lifts it.
                self._owner = ThreadPoolExecutor(1, thread_name_prefix="diarist-blas")
                limit = self._controller().limit
                self._limit = self._owner.submit(limit, limits=1, user_api="blas").result()
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    with self._owner:
                        self._owner.submit(self._limit.restore_original_limits).result()


serial_blas = _SerialBlas().held


class Workers:
    """At most `threads` tasks run at once, however deeply `parallel_map` is nested."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = usable_cores() if threads is None else threads
        self.chosen = threads is not None
        self.pool = ThreadPoolExecutor(self.threads, thread_name_prefix="diarist")

    def run(self, task: Callable[[], Result], progress: OnProgress | None = None) -> Result:
        """Do one job and wait for it, or join the job under way. Ctrl-C stops it at its next block.

        `progress` is called on the calling thread.
        """
        if _current.get() and not progress:
            return task()
        job = Job(self)
        try:
            future = job.start(task)
            while progress and not wait([future], POLL_SECONDS).done:
                progress(job.fraction)
            result = future.result()
        finally:
            job.cancel()
        if progress:
            progress(1.0)
        return result

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return self.run(lambda: parallel_map(function, items))


class Job:
    """One recording's use of the workers: how far it has come, and a way to stop it."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.cancelled = False
        self._whole = _Stage(self, None, 1)

    def start(self, task: Callable[[], Result]) -> Future[Result]:
        return self._whole.submit(task)

    def cancel(self) -> None:
        self.cancelled = True

    @property
    def fraction(self) -> float:
        """Under 1, since only whoever holds the result knows that the work is over."""
        return _NEARLY_DONE * self._whole.done


@dataclass
class _Stage:
    job: Job
    parent: _Stage | None
    share: float
    """Of the parent."""
    done: float = 0

    def advance(self, share: float) -> None:
        step = min(share, 1 - self.done)
        self.done += step
        if self.parent:
            self.parent.advance(step * self.share)

    @contextmanager
    def entered(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def submit(self, task: Callable[[], Result]) -> Future[Result]:
        def run() -> Result:
            with self.entered(), serial_blas():
                return task()

        return self.job.workers.pool.submit(run)


_current: ContextVar[_Stage | None] = ContextVar("stage", default=None)


def advance(share: float = 0) -> None:
    """Count `share` of the current stage as done. This is also where a cancelled job ends."""
    if current := _current.get():
        if current.job.cancelled:
            raise CancelledError
        current.advance(share)


@contextmanager
def stage(share: float) -> Iterator[None]:
    """What runs inside makes up `share` of the current stage, and can count for no more."""
    if not (parent := _current.get()):
        yield
        return
    with (own := _Stage(parent.job, parent, share)).entered():
        yield
    own.advance(1)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, share: float = 0
) -> list[Result]:
    """Results in order, on the current job's threads, as `share` of the current stage."""
    work = list(items)
    if not (current := _current.get()):
        return list(map(function, work))

    def run(item: Item) -> Result:
        advance()
        with stage(share / len(work)):
            return function(item)

    futures = [current.submit(partial(run, item)) for item in work]
    try:
        # This thread is one of the workers, so it takes whatever no other has begun.
        own = {i: run(work[i]) for i, future in enumerate(futures) if future.cancel()}
        return [own[i] if i in own else future.result() for i, future in enumerate(futures)]
    finally:
        for future in futures:
            future.cancel()
