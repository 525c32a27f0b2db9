"""The same batch on Dask distributed. Workers read the audio, and send back only the results."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from diarist.api.diarizer import Diarizer
from diarist.batch.inputs import STANDARD_INPUT, Input
from diarist.batch.stores import is_url, opened
from diarist.core.errors import DiaristError, OptionError, require_extra
from diarist.results.diarization import Diarization

_TASKS_PER_THREAD = 3
_CONNECT_SECONDS = 15
_loading = threading.Lock()


@cache
def _diarizer(options: str) -> Diarizer:
    from distributed import get_worker

    return Diarizer(**json.loads(options) | {"threads": get_worker().state.nthreads})


def _worker_diarizer(options: str) -> Diarizer:
    with _loading:  # once a worker, however many of its threads ask at once
        return _diarizer(options)


def _fingerprint(options: str) -> str:
    return _worker_diarizer(options).fingerprint()


def _diarize(location: str, options: str, fingerprint: str) -> Diarization:
    if _fingerprint(options) != fingerprint:
        raise DiaristError(
            f"{location}: its worker has other models or another version than the rest"
        )
    with opened(location) as source:
        return _worker_diarizer(options)(source)


class Cluster:
    def __init__(self, address: str, options: dict[str, Any]) -> None:
        require_extra("distributed", "cluster")
        from distributed import Client

        self._options = json.dumps(options, default=os.path.abspath)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
            self._client.wait_for_workers(1, timeout=4 * _CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise DiaristError(
                f"{address}: no Dask scheduler with a worker answers there"
            ) from error
        self.fingerprint: str = self._submit(_fingerprint, self._options).result()

    def _submit(self, *call: Any) -> Any:
        return self._client.submit(*call, pure=False)

    def run(
        self, inputs: Sequence[Input], on_progress: Callable[[float], None]
    ) -> Iterator[tuple[Input, Diarization | DiaristError]]:
        """Each input with its result or its error, as they finish."""
        from distributed import as_completed

        if any(item.location == STANDARD_INPUT for item in inputs):
            raise OptionError("workers cannot read this machine's standard input")
        waiting = iter(inputs)
        running: dict[Any, Input] = {}
        finished: Any = as_completed(loop=self._client.loop)  # type: ignore[no-untyped-call]

        def top_up() -> None:
            threads = self._client.scheduler_info().get("total_threads", 0)
            for item in islice(waiting, max(0, _TASKS_PER_THREAD * max(threads, 1) - len(running))):
                location = (
                    item.location if is_url(item.location) else os.path.abspath(item.location)
                )
                running[
                    future := self._submit(_diarize, location, self._options, self.fingerprint)
                ] = item
                finished.add(future)

        with self._client:
            top_up()
            for done, future in enumerate(finished, 1):
                item = running.pop(future)
                try:
                    outcome = future.result().replace(name=item.name)
                except DiaristError as error:
                    outcome = error
                except Exception as error:  # such as a file that kills every worker that tries it
                    outcome = DiaristError(
                        f"{item.location}: lost on the cluster ({type(error).__name__})"
                    )
                top_up()
                on_progress(done)
                yield item, outcome
