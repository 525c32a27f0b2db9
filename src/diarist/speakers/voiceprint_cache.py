"""What has been derived from known speakers' clips: private, and kept no longer than the clips."""

from __future__ import annotations

import hashlib
import io
import os
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from diarist.core.errors import OutputError
from diarist.core.units import Floats
from diarist.core.version import __version__
from diarist.models.hub import cache_folder
from diarist.runtime.files import write_bytes

_KEY_DIGITS = 24
_NOTE = "folder"
"""A file that holds the path of the clips."""
_UNREADABLE = (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile)


def _caches() -> list[Path]:
    """Only ours: a user may keep other things in a folder called `known`."""
    return list((cache_folder() / "known").glob("[0-9a-f]" * _KEY_DIGITS))


def forget_all() -> None:
    for cache in _caches():
        with suppress(FileNotFoundError):
            shutil.rmtree(cache)


class VoiceprintCache:
    """One model's rows for each clip of one folder, by the clip's hash."""

    def __init__(self, folder: Path, model: str) -> None:
        self._location = os.fsencode(folder.resolve())
        key = hashlib.sha256(self._location).hexdigest()[:_KEY_DIGITS]
        name = hashlib.sha256(f"{__version__} {model}".encode()).hexdigest()[:16]
        self._path = cache_folder() / "known" / key / f"{name}.npz"

    def read(self) -> dict[str, Floats]:
        with suppress(*_UNREADABLE), np.load(self._path) as file:
            parts = np.split(file["rows"], np.cumsum(file["counts"])[:-1])
            return dict(zip(file["digests"].tolist(), parts, strict=True))
        return {}

    def keep_only(self, digests: set[str]) -> bool:
        """Delete what any model made of other clips, and the caches of folders that are gone.

        Returns whether anything of this folder's was deleted.
        """
        for cache in _caches():
            with suppress(OSError):
                if not os.path.isdir((cache / _NOTE).read_bytes()):
                    shutil.rmtree(cache)
        stale = [path for path in self._path.parent.glob("*.npz") if not _within(path, digests)]
        for path in stale:
            with suppress(OSError):
                path.unlink()
        return bool(stale)

    def write(self, rows: dict[str, Floats]) -> None:
        buffer, filled = io.BytesIO(), [r for r in rows.values() if len(r)]
        counts = [len(r) for r in rows.values()]
        joined = np.concatenate(filled or [np.zeros((0, 0))])
        np.savez(buffer, digests=list(rows), counts=counts, rows=joined)
        with suppress(OSError, OutputError):  # without a cache the next run is only slower
            self._path.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._path.parent.mkdir(0o700, exist_ok=True)
            write_bytes(self._path.with_name(_NOTE), self._location, overwrite=True)
            write_bytes(self._path, buffer.getvalue(), overwrite=True)
            self._path.chmod(0o600)


def _within(path: Path, digests: set[str]) -> bool:
    with suppress(*_UNREADABLE), np.load(path) as file:
        return digests.issuperset(file["digests"].tolist())
    return False
