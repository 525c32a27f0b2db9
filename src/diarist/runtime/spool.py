"""An array that moves to a nameless temporary file as it grows, so that memory stays flat."""

from __future__ import annotations

import math
import tempfile
import threading
import weakref

import numpy as np
from numpy.typing import DTypeLike

from diarist.core.errors import OutputError
from diarist.core.units import Floats

_IN_MEMORY_BYTES = 24 << 20


class Spool:
    """Rows are stored as `dtype` and read as float32. Safe to share between threads."""

    def __init__(self, row_shape: tuple[int, ...] = (), dtype: DTypeLike = np.float32) -> None:
        self._row_shape = row_shape
        self._dtype = np.dtype(dtype)
        self._row_bytes = math.prod(row_shape) * self._dtype.itemsize
        self._rows = 0
        self._lock = threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._rows

    def write(self, first_row: int, rows: Floats) -> None:
        """Rows that were skipped over read as zeros."""
        data = np.ascontiguousarray(rows, self._dtype).reshape(-1).view(np.uint8).data
        with self._lock:
            try:
                self._file.seek(first_row * self._row_bytes)
                while data:
                    data = data[self._file.write(data) :]
            except OSError as error:
                raise OutputError(
                    f"cannot write a working file in {tempfile.gettempdir()}: {error.strerror}"
                ) from error
            self._rows = max(self._rows, first_row + len(rows))

    def read(self, start: int, stop: int) -> Floats:
        """Exactly `stop - start` rows, with zeros beyond either end."""
        rows = np.zeros((stop - start, *self._row_shape), self._dtype)
        stored = rows[max(0, -start) : max(0, self._rows - start)]
        if len(stored):
            with self._lock:
                self._file.seek(max(0, start) * self._row_bytes)
                self._file.readinto(stored.reshape(-1).view(np.uint8).data)
        return rows.astype(np.float32, copy=False)
