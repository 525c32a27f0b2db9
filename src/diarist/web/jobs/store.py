"""Jobs on disk: a row of SQLite each, and a folder for the upload and what is made of it.

All of it lies in one folder of ours inside the state folder, whose other contents are the user's.
"""

from __future__ import annotations

import re
import secrets
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import BaseFileLock, FileLock, Timeout

from diarist.core.errors import DiaristError, OutputError

State = Literal["queued", "running", "done", "failed"]

ID_PATTERN = "[0-9a-f]{32}"
RESULT, PAGE = "result.json", "review.html"
_FOLDER, _DATABASE = "diarist-jobs", "jobs.sqlite3"
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS jobs (
        id TEXT PRIMARY KEY, state TEXT, options TEXT, upload TEXT,
        changed_at REAL, attempts INTEGER, error TEXT
    )
"""


class Record(NamedTuple):
    id: str
    state: State
    options: str
    """`JobOptions` as JSON."""
    upload: str
    """The file's name in the job's folder."""
    changed_at: float
    attempts: int = 0
    error: str | None = None


def lock_out_others(path: Path, state: Path) -> BaseFileLock:
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise DiaristError(
            f"{state}: another service keeps its jobs there; give --state"
        ) from error
    return lock


class Store:
    """Any thread may call it. On a full disk, changes to a job wait in memory for room."""

    def __init__(self, state: Path) -> None:
        self._folder = folder = state / _FOLDER
        self._lock = threading.RLock()
        self._unsaved: dict[str, Record | None] = {}
        self._on_trial: set[str] = set()
        state.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        if not (folder / _DATABASE).exists() and any(folder.iterdir()):
            raise OutputError(
                f"{folder}: was not made by diarist; move it, or give another --state"
            )
        (folder / _DATABASE).touch(0o600)
        self._ownership = lock_out_others(folder / "lock", state)
        try:
            self._database = sqlite3.connect(
                folder / _DATABASE, isolation_level=None, check_same_thread=False
            )
            self._database.execute("PRAGMA secure_delete = ON")  # rows hold recordings' names
            self._database.execute(_SCHEMA)
        except sqlite3.Error as error:
            raise OutputError(f"{folder / _DATABASE}: cannot be used: {error}") from error

    def place(self, job_id: str) -> Path:
        return self._folder / job_id

    @contextmanager
    def trial_place(self) -> Iterator[Path]:
        """A folder for an upload. It is deleted afterwards, unless a job of its name is added."""
        (place := self.place(secrets.token_hex(16))).mkdir(0o700)
        self._on_trial.add(place.name)
        try:
            yield place
        finally:
            if place.name in self._on_trial:
                self._on_trial.remove(place.name)
                shutil.rmtree(place, ignore_errors=True)

    def get(self, job_id: str) -> Record | None:
        with self._lock:
            row = self._database.execute("SELECT * FROM jobs WHERE id = ?", [job_id]).fetchone()
            return self._unsaved.get(job_id, Record(*row) if row else None)

    def records(self) -> list[Record]:
        """In the order in which they came."""
        with self._lock:
            rows = self._database.execute("SELECT * FROM jobs ORDER BY rowid").fetchall()
            return [record for row in rows if (record := self._unsaved.get(row[0], Record(*row)))]

    def add(self, record: Record) -> None:
        """It is on the disk afterwards, or this raises."""
        with self._lock:
            self._database.execute("INSERT OR IGNORE INTO jobs VALUES (?,?,?,?,?,?,?)", record)
            self._on_trial.discard(record.id)

    def update(self, record: Record) -> None:
        with self._lock:
            self._unsaved[record.id] = record
            self.save()

    def delete(self, job_id: str) -> None:
        """The files go first, which makes room for the database's journal."""
        shutil.rmtree(self.place(job_id), ignore_errors=True)
        with self._lock:
            self._unsaved[job_id] = None
            self.save()

    def save(self) -> None:
        with self._lock, suppress(sqlite3.OperationalError):
            for job_id, record in list(self._unsaved.items()):
                if record:
                    self._database.execute(
                        "UPDATE jobs SET state = :state, changed_at = :changed_at,"
                        " attempts = :attempts, error = :error WHERE id = :id",
                        record._asdict(),
                    )
                else:
                    self._database.execute("DELETE FROM jobs WHERE id = ?", [job_id])
                del self._unsaved[job_id]

    def delete_leftovers(self) -> None:
        """The uploads of requests that a killed service was working on."""
        for place in self._folder.iterdir():
            if re.fullmatch(ID_PATTERN, place.name) and not self.get(place.name):
                shutil.rmtree(place, ignore_errors=True)
