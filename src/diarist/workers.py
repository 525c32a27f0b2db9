"""One set of threads that serves whole files and the blocks inside them."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from diarist.errors import OptionError
from diarist.units import MAX_RECORDING_SECONDS, Seconds

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024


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
    """At most `threads` tasks run at once, however deeply `map` is nested."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = usable_cores() if threads is None else threads
        if not 1 <= self.threads <= MAX_THREADS:
            raise OptionError(f"threads must be from 1 to {MAX_THREADS}, not {threads}")
        self._local = threading.local()
        self._pool = ThreadPoolExecutor(self.threads, thread_name_prefix="diarist")

    def submit(self, task: Callable[[], Result]) -> Future[Result]:
        def run() -> Result:
            self._local.inside = True
            with serial_blas():
                return task()

        return self._pool.submit(run)

    def run(self, task: Callable[[Job], Result]) -> Result:
        """Do one job and wait for it. Ctrl-C stops it at its next block."""
        job = Job(self)
        try:
            return self.map(task, [job])[0]
        finally:
            job.cancel()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Results in order. A worker that calls this takes its share of the items."""
        work = list(items)
        futures = [self.submit(lambda item=item: function(item)) for item in work]  # type: ignore[misc]
        own: dict[int, Result] = {}
        try:
            if getattr(self._local, "inside", False):
                for index, future in enumerate(futures):
                    if future.cancel():
                        own[index] = function(work[index])
            return [own[i] if i in own else future.result() for i, future in enumerate(futures)]
        finally:
            for future in futures:
                future.cancel()


class Job:
    """One recording's use of the workers: how far it has come, and a way to stop it."""

    def __init__(self, workers: Workers, max_seconds: Seconds = MAX_RECORDING_SECONDS) -> None:
        self.map = workers.map
        self.max_seconds = max_seconds
        self.fraction = 0.0
        self._stage_share = 0.0
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True

    def begin_stage(self, share: float) -> None:
        """What follows makes up `share` of the whole job."""
        self._stage_share = share

    def advance(self, share_of_stage: float = 0) -> None:
        """Called between blocks, which is where a cancelled job ends."""
        if self._cancelled:
            raise CancelledError
        self.fraction = min(1, self.fraction + share_of_stage * self._stage_share)
