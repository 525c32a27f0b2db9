"""The library's SQLite file. One connection serves every thread, in turns."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from diarist.core.errors import FormatError, OutputError

VERSION = 1


class Database:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.RLock()
        try:
            self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            self._connection.row_factory = sqlite3.Row
            # A commit is on the disk before it is reported, and what is deleted is overwritten.
            for setting in ("synchronous = FULL", "secure_delete = ON", "foreign_keys = ON"):
                self._connection.execute(f"PRAGMA {setting}")
            self._check_version()
        except sqlite3.Error as error:
            raise FormatError(f"{path}: cannot be opened as a library: {error}") from error

    def _check_version(self) -> None:
        if (version := self.rows("PRAGMA user_version")[0][0]) > VERSION:
            raise FormatError(f"{self._path}: library version {version} needs a newer diarist")
        if version == 0:
            if self.rows("SELECT 1 FROM sqlite_master"):
                raise FormatError(f"{self._path}: is another program's database")
            self._connection.executescript(Path(__file__).with_name("schema.sql").read_text())

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, with no other thread in between. One inside another joins it."""
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            try:
                with self._connection:
                    self._connection.execute("BEGIN")
                    yield self._connection
            except sqlite3.OperationalError as error:
                raise OutputError(f"the library cannot be written: {error}") from error
