"""A folder on this machine, or a prefix in a store that fsspec reaches, such as S3."""

from __future__ import annotations

import hashlib
import os
import re
import secrets
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from diarist.core.errors import AudioError, DiaristError, OptionError, OutputError, require_extra
from diarist.runtime.files import PARTIAL_SUFFIX, STANDARD_INPUT, Content, reader, walk, write_bytes

if TYPE_CHECKING:
    from diarist.audio import Source

OWN_FOLDER = ".diarist/"
_LEASE = f"{OWN_FOLDER}lease"
_RENEW_SECONDS, _STALE_SECONDS = 1, 5
_URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


class Store(Protocol):
    """Names are relative, with `/` between folders."""

    def locate(self, name: str) -> str: ...

    def is_folder(self) -> bool: ...

    def stamps(self) -> dict[str, str]:
        """Every file at any depth, with text that changes when the file does."""

    def write(self, name: str, content: Content, *, overwrite: bool) -> None: ...

    def delete(self, name: str) -> None: ...

    def held(self) -> AbstractContextManager[None]:
        """Refuses if another run is writing here."""

    def is_leftover(self, name: str) -> bool:
        """Whether a file is the part that a killed run into this very folder had written."""


def _in_use(place: str) -> OutputError:
    return OutputError(f"{place}: another run is writing its results there")


class LocalStore:
    def __init__(self, location: str) -> None:
        self._root = Path(location)
        self._tag = ""

    def locate(self, name: str) -> str:
        return str(self._root / name)

    def is_folder(self) -> bool:
        return os.path.isdir(self._root)

    def stamps(self) -> dict[str, str]:
        paths = walk(self._root)
        return {path.relative_to(self._root).as_posix(): local_stamp(path) for path in paths}

    def write(self, name: str, content: Content, *, overwrite: bool) -> None:
        write_bytes(self._root / name, content, overwrite=overwrite, tag=self._tag)

    @contextmanager
    def held(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(self._root / OWN_FOLDER / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise _in_use(str(self._root)) from None
        except OSError as error:
            raise OutputError(f"{self._root}: cannot write: {error.strerror}") from error
        self._tag = f"-{hashlib.sha256(os.fsencode(self._root.resolve())).hexdigest()[:12]}"
        try:
            yield
        finally:
            lock.release()

    def is_leftover(self, name: str) -> bool:
        return bool(self._tag) and name.endswith(self._tag + PARTIAL_SUFFIX)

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
            if not name.endswith("/") and info.get("type") != "directory"  # a folder marker
        }

    def write(self, name: str, content: Content, *, overwrite: bool) -> None:
        """An object store shows an object only when all of it has arrived."""
        with self._reporting(OutputError, name):
            path = f"{self._root}/{name}"
            if (
                not self._system.async_impl
            ):  # object stores have no folders, and would make a bucket
                self._system.makedirs(path.rpartition("/")[0], exist_ok=True)
            self._system.pipe_file(path, reader(content).read())

    def _lease(self) -> bytes | None:
        with self._reporting(OutputError, _LEASE), suppress(FileNotFoundError):
            return bytes(self._system.cat_file(f"{self._root}/{_LEASE}"))
        return None

    @contextmanager
    def held(self) -> Iterator[None]:
        """There are no locks here. A lease is alive if it keeps changing, whatever clocks say."""
        if earlier := self._lease():
            time.sleep(_STALE_SECONDS)
            if self._lease() not in (earlier, None):
                raise _in_use(self._url)
        owner, over = secrets.token_hex(8), threading.Event()

        def renew() -> None:
            self.write(_LEASE, f"{owner} {time.time()}".encode(), overwrite=True)

        def keep() -> None:
            while not over.wait(_RENEW_SECONDS):
                with suppress(OutputError):
                    renew()

        renew()
        time.sleep(_RENEW_SECONDS / 2)  # of two that began together, the later to write goes on
        if not (self._lease() or b"").startswith(owner.encode()):
            raise _in_use(self._url)
        keeper = threading.Thread(target=keep, daemon=True)
        keeper.start()
        try:
            yield
        finally:
            over.set()
            keeper.join()
            self.delete(_LEASE)

    def is_leftover(self, name: str) -> bool:
        return False

    def delete(self, name: str) -> None:
        with self._reporting(OutputError, name), suppress(FileNotFoundError):
            self._system.rm_file(f"{self._root}/{name}")

    def download(self, target: Path) -> None:
        with self._reporting(AudioError):
            self._system.get_file(self._root, str(target))


def without_file_scheme(location: str) -> str:
    if not location.lower().startswith("file://"):
        return location
    from urllib.request import url2pathname

    return url2pathname(location[len("file://") :].removeprefix("localhost"))


def store_at(location: str) -> Store:
    return RemoteStore(location) if is_url(location) else LocalStore(location)


def standard_input_or(location: str) -> Source:
    if location != STANDARD_INPUT:
        return location
    if sys.stdin.isatty():
        raise OptionError("- reads audio from standard input, but that is a terminal")
    return sys.stdin.buffer


@contextmanager
def opened(location: str) -> Iterator[Source]:
    """A local path as it is, standard input, or a temporary copy of what a URL names."""
    if not is_url(location):
        yield standard_input_or(location)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "audio" + os.path.splitext(location)[1][:8])
        RemoteStore(location).download(copy)
        try:
            yield copy
        except AudioError as error:
            raise AudioError(str(error).replace(str(copy), location)) from error
