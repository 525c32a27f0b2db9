"""Reading users' text files, and writing files whole or not at all."""

from __future__ import annotations

import io
import json
import logging
import os
import re
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, BinaryIO

from diarist.core.errors import DiaristError, FormatError, OutputError

logger = logging.getLogger(__name__)

if TYPE_CHECKING:
    PathLike = str | os.PathLike[str]
else:  # the form that `isinstance` takes
    PathLike = str | os.PathLike

MAX_TEXT_BYTES = 512 << 20
PARTIAL_SUFFIX = ".partial"
STANDARD_INPUT = "-"
_MEDIA = """
    3g2 3ga 3gp aac ac3 aif aifc aiff al amr ape asf au avi awb bwf caf dss dts eac3 flac flv
    g722 gsm m2ts m4a m4b m4v mka mkv mov mp2 mp3 mp4 mpeg mpg mpga mts mxf oga ogg ogv opus ra
    rf64 rm snd sph spx ts tta ul vob voc w64 wav wave weba webm wma wmv wv
"""
MEDIA_SUFFIXES = frozenset(f".{suffix}" for suffix in _MEDIA.split())
"""What counts as a recording when a folder is searched. A file named outright can be anything."""


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise FormatError(f"{path}: larger than the limit of {MAX_TEXT_BYTES >> 20} MB")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise FormatError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise FormatError(f"{path}: not Unicode text; if it is text, save it as UTF-8") from error


def is_media(name: str) -> bool:
    return not name.startswith(".") and os.path.splitext(name)[1].lower() in MEDIA_SUFFIXES


def media_files(folder: Path) -> list[Path]:
    return [path for path in visible_paths(folder) if is_media(path.name)]


def visible_paths(folder: Path) -> list[Path]:
    """What lies at any depth, in order, without hidden files and folders."""
    below = (path.relative_to(folder) for path in folder.rglob("*"))
    return sorted(
        folder / path for path in below if not any(part.startswith(".") for part in path.parts)
    )


def walk(folder: Path) -> list[Path]:
    """Every file at any depth. Linked folders are followed last, and none is entered twice."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise DiaristError(f"{error.filename}: {error.strerror}") from error

    files: list[Path] = []
    entered: dict[str, str] = {}
    roots = [folder]
    for root in roots:
        for parent, folders, names in os.walk(root, onerror=refuse):
            if (first := entered.setdefault(os.path.realpath(parent), parent)) != parent:
                logger.warning("%s: is the same folder as %s, so it is used once", parent, first)
                folders.clear()
                continue
            folders.sort()
            roots += (Path(parent, n) for n in folders if os.path.islink(os.path.join(parent, n)))
            files += (Path(parent, name) for name in names)
    return files


def names_folder(place: PathLike) -> bool:
    """Whether an output is a folder: one that exists, or one typed with a slash at its end."""
    return os.path.isdir(Path(place)) or os.fspath(place).endswith(("/", os.sep))


def is_hidden(relative: str) -> bool:
    return relative.startswith((".", "/")) or "/." in relative


def writable_name(name: str) -> str:
    """Bytes of a file's name that are not UTF-8 could not be written to any result."""
    return os.fsencode(name).decode(errors="replace")


def file_stem(name: str) -> str:
    """Safe on every system: no separator, no leading dot or dash, and no device's name."""
    stem = re.sub(r"[^\w\-. ]", "_", name)[:60].strip(" .").lstrip("-") or "_"
    return f"_{stem}" if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", stem, re.IGNORECASE) else stem


def identities(sources: Iterable[object]) -> set[tuple[int, int]]:
    """What tells existing files apart, whatever link, letter case or open file names them.

    Anything else among the `sources`, such as an array or a result, is passed over.
    """
    found = set()
    for source in sources:
        with suppress(OSError, ValueError):
            if isinstance(source, str) and source == STANDARD_INPUT:
                status = os.fstat(0)
            elif isinstance(source, str | os.PathLike):
                status = os.stat(source)
            elif hasattr(source, "fileno"):
                status = os.fstat(source.fileno())
            else:
                continue
            if stat.S_ISREG(status.st_mode):
                found.add((status.st_dev, status.st_ino))
    return found


def check_output(
    path: Path, *, overwrite: bool, inputs: set[tuple[int, int]] | None = None
) -> None:
    if inputs and identities([path]) & inputs:
        raise OutputError(f"{path}: is an input, and an input is never replaced")
    if os.path.isdir(path):
        raise OutputError(f"{path}: is a folder")
    if not overwrite and os.path.isfile(path):
        raise OutputError(f"{path}: already exists; use --overwrite to replace it")
    if os.path.isfile(nearest := next(filter(os.path.exists, path.absolute().parents))):
        raise OutputError(f"{path}: cannot write: {nearest} is not a folder")
    if not os.path.exists(path) and not os.access(nearest, os.W_OK):
        raise OutputError(f"{path}: cannot write in {nearest}")


def check_writable(path: Path) -> None:
    """Try it out, for work that could not be done again. The folders are made."""
    if path.exists() and not path.is_file():
        return
    try:
        (folder := Path(os.path.realpath(path)).parent).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as trial:
            Path(trial, path.name).write_bytes(b"\n")
    except OSError as error:
        raise OutputError(f"{path}: cannot write: {error.strerror}") from error


@contextmanager
def atomic_output(path: Path, *, overwrite: bool, tag: str = "") -> Iterator[BinaryIO]:
    """A file that takes its name only once it is complete. Until then its name holds `tag`."""
    check_output(path, overwrite=overwrite)
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{secrets.token_hex(6)}{tag}{PARTIAL_SUFFIX}")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must stay what it is
            with path.open("wb") as file:
                yield file
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield file
            if file.tell():
                file.flush()
                os.fsync(file.fileno())
        check_output(path, overwrite=overwrite)
        partial.replace(target)
    except OSError as error:
        raise OutputError(f"{path}: cannot write: {error.strerror}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


class Blob:
    """A file's content that may be too large for memory. It is sent to another process as bytes."""

    def __init__(self, data: bytes = b"") -> None:
        self.file: Any = tempfile.SpooledTemporaryFile(1 << 24)  # noqa: SIM115
        self.file.write(data)

    def __reduce__(self) -> tuple[Any, ...]:
        return Blob, (reader(self).read(),)


Content = bytes | Blob


def reader(content: Content) -> IO[bytes]:
    file: IO[bytes] = io.BytesIO(content) if isinstance(content, bytes) else content.file
    file.seek(0)
    return file


def write_bytes(path: Path, content: Content, *, overwrite: bool, tag: str = "") -> None:
    with atomic_output(path, overwrite=overwrite, tag=tag) as file:
        shutil.copyfileobj(reader(content), file)
