"""Keep an executor busy with a list of recordings, on this machine or on a cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, wait
from typing import Any, NamedTuple, Protocol

from diarist.batch.inputs import Input
from diarist.batch.stores import opened
from diarist.batch.task import Task
from diarist.core.errors import DiaristError
from diarist.runtime.workers import POLL_SECONDS, Job, OnProgress


class Started(NamedTuple):
    future: Future[Any]
    """Of what the task found, or of the `DiaristError` that it met."""
    fraction: Callable[[], float]
    cancel: Callable[[], object]


class Executor(Protocol):
    def fingerprint(self) -> str: ...

    def capacity(self) -> int:
        """How many recordings should be under way. Raises once no work can be done."""

    def start(self, item: Input) -> Started: ...

    def outcome(self, item: Input, future: Future[Any]) -> Any: ...

    def close(self) -> None: ...


def attempt(task: Task[Any], location: str, name: str) -> Any:
    try:
        with opened(location) as source:
            return task.work(source, name)
    except DiaristError as error:
        return error


class LocalExecutor:
    def __init__(self, task: Task[Any]) -> None:
        self._task = task
        self.fingerprint = task.fingerprint

    def capacity(self) -> int:
        return 2 * self._task.workers.threads  # so that none idles while a result is written

    def start(self, item: Input) -> Started:
        job = Job(self._task.workers)
        future = job.start(lambda: attempt(self._task, item.location, item.name))
        return Started(future, lambda: job.fraction, job.cancel)

    def outcome(self, item: Input, future: Future[Any]) -> Any:
        return future.result()

    def close(self) -> None:
        pass


def run_all(
    items: Sequence[Input], executor: Executor, progress: OnProgress, *, in_order: bool
) -> Generator[tuple[Input, Any], None, None]:
    """Each item with its outcome: as they finish, or `in_order`."""
    waiting, untold = deque(items), deque(items)
    running: dict[Input, Started] = {}
    finished: dict[Input, Any] = {}
    told = 0
    try:
        while told < len(items):
            for _ in range(min(len(waiting), executor.capacity() - len(running))):
                item = waiting.popleft()
                running[item] = executor.start(item)
            wait([started.future for started in running.values()], POLL_SECONDS, "FIRST_COMPLETED")
            for item in [item for item, started in running.items() if started.future.done()]:
                finished[item] = executor.outcome(item, running.pop(item).future)
            while finished and (not in_order or untold[0] in finished):
                item = untold.popleft() if in_order else next(iter(finished))
                yield item, finished.pop(item)
                told += 1
            under_way = sum(started.fraction() for started in running.values())
            progress((told + len(finished) + under_way) / len(items))
    finally:
        for started in running.values():
            started.cancel()
