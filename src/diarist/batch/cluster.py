"""The engine's executor on Dask distributed. Workers read the audio, and send back the results.

The scheduler sees only bytes and the standard library's functions, so it needs no diarist. A
worker forgets the task, with its models and known voices, when the client leaves.
"""

from __future__ import annotations

import logging
import math
import operator
import os
import pickle
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from diarist.batch.inputs import Input
from diarist.batch.runner import Started, attempt
from diarist.batch.stores import is_url
from diarist.batch.task import Task
from diarist.core.errors import DiaristError, OptionError, require_extra
from diarist.runtime.files import STANDARD_INPUT
from diarist.runtime.workers import POLL_SECONDS, Workers

ANSWER_SECONDS = 15
NO_WORKER_SECONDS = 60  # long enough for a lost worker to be started again
_ASK_EVERY_SECONDS = 1
_TASKS_PER_THREAD = 3


class _OnWorker:
    """One copy lives on each worker."""

    def __init__(self, task: Task[Any]) -> None:
        self._task = task

    def __setstate__(self, state: dict[str, Any]) -> None:
        from distributed import get_worker

        self._task = state["_task"]
        with suppress(ValueError):  # outside a task the worker is not known
            self._task.workers = Workers(get_worker().state.nthreads)

    def __call__(self, location: str = "", name: str = "", expected: str = "") -> Any:
        """A recording's outcome, or with no arguments the fingerprint."""
        try:
            fingerprint = self._task.workers.run(self._task.fingerprint)
        except DiaristError as error:
            return error
        if not location:
            return fingerprint
        if fingerprint != expected:
            return DiaristError(
                f"{location}: its worker has other models, known speakers or version than the rest"
            )
        return self._task.workers.run(lambda: attempt(self._task, location, name))


class DaskExecutor:
    def __init__(self, address: str, task: Task[Any]) -> None:
        require_extra("distributed", "cluster")
        import distributed

        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # each cause gets our one line
        self._address, self._fingerprint = address, ""
        self._threads, self._asked_at, self._worker_seen_at = 0, -math.inf, time.monotonic()
        try:
            self._client = distributed.Client(address, timeout=ANSWER_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DiaristError(f"{address}: no Dask scheduler answers there") from error
        self._pool = self._client.get_executor(pure=False)
        self._task = self._client.submit(pickle.loads, pickle.dumps(_OnWorker(task)), pure=False)

    def fingerprint(self) -> str:
        if not self._fingerprint:
            future = self._pool.submit(operator.call, self._task)
            while not wait([future], POLL_SECONDS).done:
                self.capacity()
            if isinstance(found := self.outcome(Input(self._address), future), DiaristError):
                raise found
            self._fingerprint = found
        return self._fingerprint

    def capacity(self) -> int:
        if (now := time.monotonic()) > self._asked_at + _ASK_EVERY_SECONDS:
            self._ask_for_threads()
        if not self._threads and now > self._worker_seen_at + NO_WORKER_SECONDS:
            raise DiaristError(f"{self._address}: it has had no worker for {NO_WORKER_SECONDS} s")
        return _TASKS_PER_THREAD * max(self._threads, 1)

    def _ask_for_threads(self) -> None:
        try:
            self._threads = sum(self._client.nthreads(callback_timeout=ANSWER_SECONDS).values())
        except (
            OSError,
            AttributeError,
            RuntimeError,
        ) as error:  # a closing client has no scheduler
            raise DiaristError(f"{self._address}: the Dask scheduler no longer answers") from error
        self._asked_at = time.monotonic()
        if self._threads:
            self._worker_seen_at = self._asked_at

    def start(self, item: Input) -> Started:
        if item.location == STANDARD_INPUT:
            raise OptionError("workers cannot read this machine's standard input")
        location = item.location if is_url(item.location) else os.path.abspath(item.location)
        arguments = self._task, location, item.name, self.fingerprint()
        try:
            future = self._pool.submit(operator.call, *arguments)
        except Exception as error:  # Dask has no narrower class for a closed client
            raise DiaristError(f"{self._address}: the Dask scheduler no longer answers") from error
        return Started(future, lambda: 0, lambda: None)

    def outcome(self, item: Input, future: Future[Any]) -> Any:
        try:
            return future.result()
        except DiaristError as error:
            return error
        except ImportError as error:
            return DiaristError(f"{item.location}: its Dask worker lacks a package ({error})")
        except Exception as error:  # such as a file that kills every worker that tries it
            self._ask_for_threads()  # or all are lost, which is no fault of this file
            return DiaristError(f"{item.location}: lost on the cluster ({type(error).__name__})")

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=2)
