"""Take requests in within the limits, and work on them for as long as their clients wait."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request

from diarist.results.diarization import Diarization
from diarist.web.jobs.store import Store
from diarist.web.limits import Limits, Places
from diarist.web.metrics import Metrics
from diarist.web.options import Fields
from diarist.web.uploads import Upload, receive_with_fields
from diarist.web.work import Engine, Order

Options = TypeVar("Options", bound=Fields)
Answer = TypeVar("Answer")

_MAX_UPLOADS = 64


class Intake:
    def __init__(self, engine: Engine, store: Store, limits: Limits, metrics: Metrics) -> None:
        self.engine, self._store, self._metrics = engine, store, metrics
        self._receiving = Places(_MAX_UPLOADS, "uploads")
        self.working = Places(limits.max_requests, "requests")

    @asynccontextmanager
    async def received(
        self, request: Request, kind: type[Options]
    ) -> AsyncIterator[tuple[Upload, Options]]:
        """The upload is deleted afterwards, unless it has become a job."""
        query = request.query_params.multi_items()
        kind.parse(query).settings()  # a bad query is refused before the upload
        with self._store.trial_place() as place:
            with self._receiving.one():
                upload = await receive_with_fields(request, place)
            yield upload, kind.parse([*query, *upload.fields])

    def start(
        self, request: Request, order: Order, answer: Callable[[Diarization], Answer]
    ) -> asyncio.Future[Answer]:
        """Work until done or until the client goes. `answer` too runs on the job's threads."""
        job, started = self.engine.new_job(), time.monotonic()

        def task() -> Answer:
            try:
                result, _ = self.engine.run(order)
            except CancelledError:
                raise ClientDisconnect from None
            self._metrics.answered(result.duration, time.monotonic() - started)
            return answer(result)

        def finish(_: object) -> None:
            gone.cancel()
            self.working.release()

        self.working.check()
        future = asyncio.wrap_future(job.start(task))
        self.working.take()
        gone = asyncio.ensure_future(request.receive())  # all that can still come is a disconnect
        gone.add_done_callback(lambda _: job.cancel())
        future.add_done_callback(finish)
        return future
