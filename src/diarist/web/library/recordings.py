"""The library's folder, and the list of recordings in it."""

from __future__ import annotations

import json
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from diarist.core.errors import DiaristError
from diarist.speakers.known import KnownFolder
from diarist.web.library.database import Database

AUDIO, PEAKS = "audio.webm", "peaks"
_LISTED = "id, name, added, duration, people, revision, state, note"


class MissingError(DiaristError):
    """There is no such thing in the library."""


class ConflictError(DiaristError):
    """The recording is not in the state that the request supposed."""


class InUseError(DiaristError):
    """Another process has the library open."""


class Recordings:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._ownership = FileLock(folder / "library.lock", thread_local=False)
        try:
            self._ownership.acquire(blocking=False)
        except Timeout as error:
            raise InUseError(f"{folder}: another diarist has this library open") from error
        self.database = Database(folder / "library.sqlite")
        self.people = KnownFolder(folder / "people")
        for (recording_id,) in self.database.rows("SELECT id FROM recordings WHERE state='absent'"):
            self.delete(recording_id)

    def close(self) -> None:
        self.database.close()
        self._ownership.release()

    def place(self, recording_id: str) -> Path:
        return self.folder / "recordings" / recording_id

    def original(self, recording_id: str) -> Path:
        return self.place(recording_id) / str(self.row(recording_id)["upload"])

    def row(self, recording_id: str) -> sqlite3.Row:
        query = "SELECT * FROM recordings WHERE id = ? AND state != 'absent'"
        if not (rows := self.database.rows(query, recording_id)):
            raise MissingError("this recording is not in the library; it may have been deleted")
        return rows[0]

    def entries(self, recording_id: str | None = None) -> list[dict[str, Any]]:
        """What a list shows of every recording, the newest first, or of one."""
        rows = (
            [self.row(recording_id)]
            if recording_id
            else self.database.rows(
                f"SELECT {_LISTED} FROM recordings WHERE state != 'absent' ORDER BY added DESC"
            )
        )
        columns = _LISTED.split(", ")
        return [
            {column: row[column] for column in columns} | {"people": [*json.loads(row["people"])]}
            for row in rows
        ]

    def update(self, recording_id: str, **values: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in values)
        with self.database.transaction() as connection:
            connection.execute(
                f"UPDATE recordings SET {assignments} WHERE id = ?",
                (*values.values(), recording_id),
            )

    @contextmanager
    def adding(self) -> Iterator[str]:
        """A new recording's id, with an empty folder. It is listed once it is given a state.

        The row comes first, so that only folders which we made are ever cleared away.
        """
        recording_id = secrets.token_hex(8)
        with self.database.transaction() as connection:
            connection.execute(
                "INSERT INTO recordings (id, added) VALUES (?, ?)", (recording_id, time.time())
            )
        try:
            self.place(recording_id).mkdir(0o700, parents=True)
            yield recording_id
        except BaseException:
            self.delete(recording_id)
            raise

    def delete(self, recording_id: str) -> None:
        self.update(recording_id, state="absent")
        with self.database.transaction() as connection:
            with suppress(FileNotFoundError):
                shutil.rmtree(self.place(recording_id))
            connection.execute("DELETE FROM recordings WHERE id = ?", (recording_id,))
