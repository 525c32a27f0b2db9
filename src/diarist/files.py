"""Reading users' text files, and writing files whole or not at all."""

from __future__ import annotations

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from diarist.errors import FormatError, OutputError

PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 512 << 20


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
    partial = target.with_name(f".{secrets.token_hex(6)}.partial")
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
