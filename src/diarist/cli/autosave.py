"""Keep a live result on disk as it grows, since what was said cannot be heard again."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from diarist.core.errors import DiaristError
from diarist.results.diarization import Diarization
from diarist.runtime.files import check_writable

_EVERY_SECONDS = 1
_MAX_SHARE_OF_TIME = 0.05  # each save writes the whole result, so a long one is saved less often


@contextmanager
def autosaved(
    path: Path, format: str, so_far: Callable[[], Diarization], *, overwrite: bool
) -> Iterator[None]:
    """Each save replaces the last whole, and nothing is replaced until there is audio."""
    check_writable(path)
    saved: Diarization | None = None
    over = threading.Event()

    def save() -> None:
        nonlocal saved
        if (result := so_far().replace(name=path.stem)).duration and result != saved:
            result.save(path, format, overwrite=overwrite or saved is not None)
            saved = result

    def keep_saving() -> None:
        pause: float = _EVERY_SECONDS
        while not over.wait(pause):
            started = time.monotonic()
            with suppress(DiaristError):  # the last save reports a disk that is still full
                save()
            pause = max(_EVERY_SECONDS, (time.monotonic() - started) / _MAX_SHARE_OF_TIME)

    saver = threading.Thread(target=keep_saving, daemon=True)
    if path.is_file() or not path.exists():  # a pipe takes one result, at the end
        saver.start()
    try:
        yield
    finally:
        over.set()
        if saver.is_alive():
            saver.join()
        save()
