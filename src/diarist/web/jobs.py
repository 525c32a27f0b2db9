"""Long work that outlives a request and a restart. Each job is a folder.

`job.json` is written last and removed first, so a folder without one is only a leftover.
"""

from __future__ import annotations

import logging
import secrets
import shutil
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from diarist.api.diarizer import Diarizer
from diarist.core.errors import DiaristError
from diarist.results import diarization
from diarist.results.diarization import Diarization
from diarist.runtime.files import write_bytes
from diarist.web.limits import BusyError, Limits
from diarist.web.work import JobOptions, Work

logger = logging.getLogger(__name__)

_AT_ONCE = 4
_MAX_ATTEMPTS = 3
_PREFIX = "job-"


class Status(BaseModel):
    id: str
    state: Literal["queued", "running", "done", "failed"]
    progress: float = 0
    error: str | None = None


class _Record(Status):
    options: JobOptions
    upload: str
    attempts: int = 0
    changed_at: float = 0


class Jobs:
    def __init__(self, folder: Path, diarizer: Diarizer, limits: Limits) -> None:
        self._folder, self._diarizer, self._limits = folder, diarizer, limits
        self._records: dict[str, _Record] = {}
        self._running: dict[str, Work] = {}
        self._lock = threading.RLock()
        self._pool = ThreadPoolExecutor(_AT_ONCE)
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._ownership = FileLock(folder / "lock")
        try:
            self._ownership.acquire(blocking=False)
        except Timeout as error:
            raise DiaristError(
                f"{folder}: another service keeps its jobs there; give --state"
            ) from error

    def resume(self) -> None:
        for place in sorted(
            self._folder.glob(f"{_PREFIX}*"), key=lambda place: place.stat().st_mtime
        ):
            try:
                record = _Record.model_validate_json((place / "job.json").read_bytes())
            except (OSError, ValidationError):
                shutil.rmtree(place, ignore_errors=True)
                continue
            self._records[record.id] = record
            if record.state in ("done", "failed"):
                (place / record.upload).unlink(missing_ok=True)
            elif record.attempts >= _MAX_ATTEMPTS:
                self._finish(record, "the service stopped each time that it worked on this job")
            else:
                record.state = "queued"
                self._pool.submit(self._run, record)

    def stop(self) -> None:
        """What is unfinished stays on disk, for the next start."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            for job_id, work in self._running.items():
                work.job.cancel()
                if record := self._records.get(job_id):
                    record.attempts -= 1
                    self._save(record)

    def new_place(self) -> Path:
        place = self._folder / f"{_PREFIX}{secrets.token_hex(16)}"
        place.mkdir(0o700)
        return place

    @property
    def unfinished(self) -> int:
        return sum(record.state in ("queued", "running") for record in list(self._records.values()))

    def check_room(self) -> None:
        if self.unfinished >= self._limits.max_jobs:
            raise BusyError(
                f"the limit of {self._limits.max_jobs} unfinished jobs is reached; try again soon"
            )

    def accept(self, upload: Path, options: JobOptions) -> Status:
        record = _Record(
            id=upload.parent.name.removeprefix(_PREFIX),
            state="queued",
            options=options,
            upload=upload.name,
        )
        with self._lock:
            self.check_room()
            self._save(record)
            self._records[record.id] = record
            self._pool.submit(self._run, record)
        return Status(id=record.id, state="queued")

    def status(self, job_id: str) -> Status | None:
        with self._lock:
            if not (record := self._records.get(job_id)):
                return None
            work = self._running.get(job_id)
            progress = (
                min(0.99, round(work.job.fraction, 3)) if work else float(record.state == "done")
            )
            return Status(id=record.id, state=record.state, progress=progress, error=record.error)

    def result(self, job_id: str) -> Diarization:
        return diarization.load(self._place(job_id) / "result.json")

    def page(self, job_id: str) -> Path:
        return self._place(job_id) / "review.html"

    def delete(self, job_id: str) -> None:
        """Cancels a job that is not finished."""
        with self._lock:
            if work := self._running.get(job_id):
                work.job.cancel()
            if self._records.pop(job_id, None):
                (self._place(job_id) / "job.json").unlink()
                shutil.rmtree(self._place(job_id), ignore_errors=True)

    def delete_expired(self) -> None:
        oldest = time.time() - self._limits.keep_hours * 3600
        for record in list(self._records.values()):
            if record.state in ("done", "failed") and record.changed_at < oldest:
                self.delete(record.id)

    def _place(self, job_id: str) -> Path:
        return self._folder / f"{_PREFIX}{job_id}"

    def _save(self, record: _Record) -> None:
        record.changed_at = time.time()
        write_bytes(
            self._place(record.id) / "job.json", record.model_dump_json().encode(), overwrite=True
        )

    def _finish(self, record: _Record, error: str | None = None) -> None:
        with self._lock, suppress(DiaristError):  # on a full disk the state is still kept in memory
            if record.id in self._records:
                record.state, record.error = "failed" if error else "done", error
                try:
                    self._save(record)
                finally:
                    (self._place(record.id) / record.upload).unlink(missing_ok=True)

    def _run(self, record: _Record) -> None:
        place, work = (
            self._place(record.id),
            Work(self._diarizer, record.options, self._limits.max_hours),
        )
        try:
            with self._lock:
                if record.id not in self._records:
                    return
                self._running[record.id] = work
                record.state, record.attempts = "running", record.attempts + 1
                self._save(record)
            result, page = work.run(place / record.upload, review=record.options.review)
            with self._lock:
                if record.id in self._records:
                    result.save(place / "result.json", overwrite=True)
                    if page:
                        write_bytes(self.page(record.id), page, overwrite=True)
                    self._finish(record)
        except CancelledError:
            pass
        except DiaristError as error:
            self._finish(record, str(error))
        except Exception as error:  # a job must never be left running for ever
            logger.error("a job failed: %r", error)
            self._finish(record, "an internal error")
        finally:
            with self._lock:
                self._running.pop(record.id, None)
