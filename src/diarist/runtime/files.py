"""Reading users' text files, and writing files whole or not at all."""

from __future__ import annotations

import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from diarist.core.errors import FormatError, OutputError

if TYPE_CHECKING:
    PathLike = str | os.PathLike[str]
else:  # the form that `isinstance` takes
    PathLike = str | os.PathLike

MAX_TEXT_BYTES = 512 << 20
PARTIAL_SUFFIX = ".partial"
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


def writable_name(name: str) -> str:
    """Bytes of a file's name that are not UTF-8 could not be written to any result."""
    return os.fsencode(name).decode(errors="replace")


def file_stem(name: str) -> str:
    """Safe on every system: no separator, no leading dot or dash, and no device's name."""
    stem = re.sub(r"[^\w\-. ]", "_", name)[:60].strip(" .").lstrip("-") or "_"
    return f"_{stem}" if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", stem, re.IGNORECASE) else stem


def identities(paths: Iterable[Path]) -> set[tuple[int, int]]:
    """What tells existing files apart, whatever link or letter case names them."""
    found = (path.stat() for path in paths if os.path.exists(path))
    return {(status.st_dev, status.st_ino) for status in found}


def check_output(
    path: Path, *, overwrite: bool, inputs: set[tuple[int, int]] | None = None
) -> None:
    if inputs and identities([path]) & inputs:
        raise OutputError(f"{path}: is an input, and an input is never replaced")
    if os.path.isdir(path):
        raise OutputError(f"{path}: is a folder")
    if not overwrite and os.path.isfile(path):
        raise OutputError(f"{path}: already exists; use --overwrite to replace it")


@contextmanager
def atomic_output(path: Path, *, overwrite: bool) -> Iterator[BinaryIO]:
    """A file that takes its name only once it is complete."""
    check_output(path, overwrite=overwrite)
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{secrets.token_hex(6)}{PARTIAL_SUFFIX}")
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


def write_bytes(path: Path, data: bytes, *, overwrite: bool) -> None:
    with atomic_output(path, overwrite=overwrite) as file:
        file.write(data)
