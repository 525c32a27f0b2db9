"""A folder on this machine, or a prefix in a store that fsspec reaches, such as S3."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from diarist.core.errors import AudioError, DiaristError, OutputError, require_extra
from diarist.runtime.files import write_bytes

if TYPE_CHECKING:
    from diarist.audio import Source

_URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


class Store(Protocol):
    """Names are relative, with `/` between folders."""

    def locate(self, name: str) -> str: ...

    def is_folder(self) -> bool: ...

    def stamps(self) -> dict[str, str]:
        """Every file at any depth, with text that changes when the file does."""

    def write(self, name: str, data: bytes, *, overwrite: bool) -> None: ...

    def delete(self, name: str) -> None: ...


class LocalStore:
    def __init__(self, location: str) -> None:
        self._root = Path(location)

    def locate(self, name: str) -> str:
        return str(self._root / name)

    def is_folder(self) -> bool:
        return os.path.isdir(self._root)

    def stamps(self) -> dict[str, str]:
        def refuse(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError):
                raise DiaristError(f"{error.filename}: {error.strerror}") from error

        paths = (
            Path(parent, name)
            for parent, _, names in os.walk(self._root, onerror=refuse)
            for name in names
        )
        return {path.relative_to(self._root).as_posix(): local_stamp(path) for path in paths}

    def write(self, name: str, data: bytes, *, overwrite: bool) -> None:
        write_bytes(self._root / name, data, overwrite=overwrite)

    def delete(self, name: str) -> None:
        (self._root / name).unlink(missing_ok=True)


def local_stamp(path: Path) -> str:
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_size} {status.st_mtime_ns}"
    return ""


class RemoteStore:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        if url.lower().startswith("http"):
            raise AudioError(f"{url}: a web address is not fetched; download the file first")
        require_extra("fsspec", "cluster")
        from fsspec.core import url_to_fs

        with self._reporting(DiaristError):
            self._system, self._root = url_to_fs(self._url, use_listings_cache=False)

    @contextmanager
    def _reporting(self, kind: type[DiaristError], name: str = "") -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each store's client raises errors of its own
            cause = (
                "not found"
                if isinstance(error, FileNotFoundError)
                else " ".join(str(error).split())
            )
            raise kind(f"{self.locate(name)}: {cause}") from error

    def locate(self, name: str) -> str:
        return f"{self._url}/{name}" if name else self._url

    def is_folder(self) -> bool:
        with self._reporting(DiaristError):
            return bool(self._system.isdir(self._root))

    def stamps(self) -> dict[str, str]:
        with self._reporting(DiaristError):
            found: dict[str, dict[str, Any]] = self._system.find(self._root, detail=True)
        names = {path.removeprefix(self._root).lstrip("/"): info for path, info in found.items()}
        return {
            name: " ".join(str(info.get(key)) for key in ("size", "ETag", "etag", "mtime"))
            for name, info in names.items()
        }

    def write(self, name: str, data: bytes, *, overwrite: bool) -> None:
        """An object store shows an object only when all of it has arrived."""
        with self._reporting(OutputError, name):
            self._system.pipe_file(f"{self._root}/{name}", data)

    def delete(self, name: str) -> None:
        with self._reporting(OutputError, name), suppress(FileNotFoundError):
            self._system.rm_file(f"{self._root}/{name}")

    def download(self, target: Path) -> None:
        with self._reporting(AudioError):
            self._system.get_file(self._root, str(target))


def store_at(location: str) -> Store:
    return RemoteStore(location) if is_url(location) else LocalStore(location)


@contextmanager
def opened(location: str) -> Iterator[Source]:
    """A local path as it is, or a temporary copy of what a URL names."""
    if not is_url(location):
        yield location
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "audio" + os.path.splitext(location)[1][:8])
        RemoteStore(location).download(copy)
        try:
            yield copy
        except AudioError as error:
            raise AudioError(str(error).replace(str(copy), location)) from error
