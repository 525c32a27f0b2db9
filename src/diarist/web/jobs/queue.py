"""Run the stored jobs, a few at a time."""

from __future__ import annotations

import os
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from diarist.runtime.files import write_bytes
from diarist.runtime.workers import Job
from diarist.web.errors import refusal_for
from diarist.web.jobs.store import PAGE, RESULT, Record, State, Store
from diarist.web.limits import BusyError, Limits
from diarist.web.options import JobOptions
from diarist.web.work import Engine, Order

_AT_ONCE = 4
_MAX_ATTEMPTS = 3


class Status(BaseModel):
    id: str
    state: State
    progress: float = 0
    error: str | None = None


class Jobs:
    def __init__(self, store: Store, engine: Engine, limits: Limits) -> None:
        self.store, self._engine, self._limits = store, engine, limits
        self._unfinished: dict[str, Job] = {}
        self._lock = threading.RLock()
        self._pool = ThreadPoolExecutor(_AT_ONCE)

    def resume(self) -> None:
        for record in self.store.records():
            has_result = (self.store.place(record.id) / RESULT).exists()
            if record.state == "done" and not has_result:  # its deletion was cut off
                self.store.delete(record.id)
            elif record.state in ("done", "failed"):
                self._delete_upload(record)
            elif has_result:
                self._finish(record)
            elif record.attempts >= _MAX_ATTEMPTS:
                self._finish(record, "the service stopped each time that it worked on this job")
            else:
                self.store.update(record := record._replace(state="queued"))
                self._enqueue(record)

    def stop(self) -> None:
        """What is unfinished stays on disk, for the next start."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            for job_id, job in self._unfinished.items():
                job.cancel()
                if (record := self.store.get(job_id)) and record.state == "running":
                    self.store.update(record._replace(attempts=record.attempts - 1))
        self.store.save()

    @property
    def unfinished(self) -> int:
        return len(self._unfinished)

    def check_room(self) -> None:
        if self.unfinished >= self._limits.max_jobs:
            raise BusyError(
                f"the limit of {self._limits.max_jobs} unfinished jobs is reached; try again soon"
            )

    def accept(self, upload: Path, options: JobOptions) -> Status:
        """`upload` lies in one of the store's trial places."""
        with upload.open("ab") as file:
            os.fsync(file.fileno())
        record = Record(
            upload.parent.name, "queued", options.model_dump_json(), upload.name, time.time()
        )
        with self._lock:
            self.check_room()
            self.store.add(record)
            self._enqueue(record)
        return Status(id=record.id, state="queued")

    def status(self, job_id: str) -> Status | None:
        with self._lock:
            if not (record := self.store.get(job_id)):
                return None
            job = self._unfinished.get(job_id)
            progress = round(job.fraction, 3) if job else float(record.state == "done")
            return Status(id=record.id, state=record.state, progress=progress, error=record.error)

    def delete(self, job_id: str) -> None:
        """Cancels a job that is not finished."""
        with self._lock:
            if job := self._unfinished.pop(job_id, None):
                job.cancel()
            if self.store.get(job_id):
                self.store.delete(job_id)

    def delete_expired(self) -> None:
        self.store.save()
        oldest = time.time() - self._limits.keep_hours * 3600
        for record in self.store.records():
            if record.state in ("done", "failed") and record.changed_at < oldest:
                self.delete(record.id)

    def _enqueue(self, record: Record) -> None:
        self._unfinished[record.id] = job = self._engine.new_job()
        self._pool.submit(self._run, record, job)

    def _run(self, record: Record, job: Job) -> None:
        with self._lock:
            if job.cancelled:
                return
            record = record._replace(state="running", attempts=record.attempts + 1)
            self.store.update(record)
        error = None
        try:
            job.start(lambda: self._work(record)).result()
        except CancelledError:
            pass
        except Exception as failure:  # a job must never be left running for ever
            error = refusal_for(failure).problem().detail
        with self._lock:
            if not job.cancelled:
                self._finish(record, error)
            elif record.id not in self._unfinished:  # it may have written since it was deleted
                self.store.delete(record.id)

    def _work(self, record: Record) -> None:
        place, options = self.store.place(record.id), JobOptions.model_validate_json(record.options)
        result, page = self._engine.run(
            Order(
                place / record.upload,
                options.name or "upload",
                options.settings(),
                transcribe=options.transcribe,
                review=options.review,
            )
        )
        if page:
            write_bytes(place / PAGE, page, overwrite=True)
        result.save(place / RESULT, overwrite=True)  # last, so that it shows the work to be whole

    def _finish(self, record: Record, error: str | None = None) -> None:
        self._delete_upload(record)
        self._unfinished.pop(record.id, None)
        state: State = "failed" if error else "done"
        self.store.update(record._replace(state=state, error=error, changed_at=time.time()))

    def _delete_upload(self, record: Record) -> None:
        with suppress(OSError):
            (self.store.place(record.id) / record.upload).unlink()
