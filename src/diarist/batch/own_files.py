"""A folder that holds one run's set of files, such as the speakers of a split.

A listing in it says which files are ours, so that the next run deletes those and no others. It
grows by a line at each step, and so is right whenever a run is killed.
"""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from diarist.batch.stores import local_stamp
from diarist.core.errors import OutputError
from diarist.runtime.files import PARTIAL_SUFFIX, check_output, identities, walk

_LISTING = ".diarist-files.jsonl"
_BEGUN = ""
"""In place of a stamp: nothing had this name, and we were about to write it."""
_HALF_WRITTEN = re.compile(rf"\.[0-9a-f]{{12}}{re.escape(PARTIAL_SUFFIX)}")


class OwnFiles:
    def __init__(self, folder: Path, *, overwrite: bool, inputs: set[tuple[int, int]]) -> None:
        self._folder, self._overwrite, self._inputs = folder, overwrite, inputs
        self._listing, self._lock = folder / _LISTING, threading.Lock()
        check_output(self._listing, overwrite=True)
        if not overwrite and any(stamp is not None for stamp in self._stamps().values()):
            raise OutputError(
                f"{folder}: holds an earlier run's files; use --overwrite to replace them"
            )

    def _stamps(self) -> dict[str, str | None]:
        """What each file that is there was when we wrote it, or None if it is not ours."""
        listed: dict[str, str] = {}
        for line in self._listing.read_bytes().splitlines() if self._listing.is_file() else ():
            with suppress(ValueError, TypeError):  # a kill may have cut it short
                listed.update(json.loads(line))
        present = (path.relative_to(self._folder).as_posix() for path in walk(self._folder))
        return {name: listed.get(name) for name in present}

    def removable(self, looks_ours: re.Pattern[str], names: Collection[str] = ()) -> list[Path]:
        """The earlier run's files. It raises if one must stay and is not in the new `names`."""
        for name in names:
            check_output(self._folder / name, overwrite=self._overwrite, inputs=self._inputs)
        ours, new = [], set(names)
        for name, stamp in self._stamps().items():
            path = self._folder / name
            if stamp is None and not looks_ours.fullmatch(name):
                continue
            if stamp in (_BEGUN, local_stamp(path)) and not identities([path]) & self._inputs:
                ours.append(path)
            elif name not in new:
                raise OutputError(
                    f"{path}: would be left beside the new files, and is not ours to delete; move"
                    " it, or choose another folder"
                )
        return ours

    def clear(self, looks_ours: re.Pattern[str], names: Collection[str] = ()) -> None:
        """Delete the earlier run's files, so that old and new are never mixed."""
        paths = self.removable(looks_ours, names)
        if self._listing.exists():
            paths += (path for path in walk(self._folder) if _HALF_WRITTEN.fullmatch(path.name))
        for path in paths:
            path.unlink(missing_ok=True)
        for folder in sorted({f for path in paths for f in path.parents}, reverse=True):
            if self._folder in folder.parents:
                with suppress(OSError):  # it holds somebody else's files
                    folder.rmdir()
        self._listing.unlink(missing_ok=True)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """The path to write whole or not at all. Many threads may call this."""
        check_output(path := self._folder / name, overwrite=self._overwrite, inputs=self._inputs)
        if not path.exists():
            self._record(name, _BEGUN)
        try:
            yield path
        except BaseException:
            if not path.exists():
                self._record(name, None)
            raise
        self._record(name, local_stamp(path))

    def _record(self, name: str, stamp: str | None) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._lock, self._listing.open("a", encoding="ascii") as listing:
                listing.write(json.dumps({name: stamp}) + "\n")
        except OSError as error:
            raise OutputError(f"{self._folder}: cannot write: {error.strerror}") from error
