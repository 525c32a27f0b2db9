"""A folder that holds one run's set of files, such as the speakers of a split.

A listing in it says which files are ours, so that the next run deletes those and no others.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from diarist.batch.stores import local_stamp
from diarist.core.errors import OutputError
from diarist.runtime.files import check_output, identities, walk, write_bytes

_LISTING = ".diarist-files.json"


class OwnFiles:
    def __init__(self, folder: Path, *, overwrite: bool, inputs: set[tuple[int, int]]) -> None:
        self._folder, self._overwrite, self._inputs = folder, overwrite, inputs
        check_output(folder / _LISTING, overwrite=True)
        listed: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError):
            listed = dict(json.loads((folder / _LISTING).read_bytes()))
        present = (path.relative_to(folder).as_posix() for path in walk(folder))
        self._stamps = {name: listed.get(name) for name in present}
        """What each file was when we wrote it; "" if that run was killed, and None if not ours."""
        if not overwrite and any(stamp is not None for stamp in self._stamps.values()):
            raise OutputError(
                f"{folder}: holds an earlier run's files; use --overwrite to replace them"
            )

    @contextmanager
    def replacing(self, names: Sequence[str], looks_ours: re.Pattern[str]) -> Iterator[None]:
        """The earlier files go once the new ones, `names`, are all written."""
        for name in names:
            check_output(self._folder / name, overwrite=self._overwrite, inputs=self._inputs)
        new = dict.fromkeys(names, "")
        stale = {
            name: stamp
            for name, stamp in self._stamps.items()
            if name not in new and (stamp is not None or looks_ours.fullmatch(name))
        }
        for name, stamp in stale.items():
            if (
                stamp != local_stamp(path := self._folder / name)
                or identities([path]) & self._inputs
            ):
                raise OutputError(
                    f"{path}: would be left beside the new files, and is not ours to delete; move"
                    " it, or choose another folder"
                )
        try:
            self._record(stale | new)
            yield
            written = identities(self._folder / name for name in names)
            for path in (self._folder / name for name in stale):
                if not identities([path]) & written:  # it may differ only in letter case
                    path.unlink(missing_ok=True)
                with suppress(OSError):
                    if path.parent != self._folder:
                        path.parent.rmdir()
        finally:
            with suppress(OutputError):
                self._record({n: local_stamp(self._folder / n) for n in [*stale, *names]})

    def _record(self, stamps: dict[str, str | None] | dict[str, str]) -> None:
        if stamps:
            write_bytes(self._folder / _LISTING, json.dumps(stamps).encode(), overwrite=True)
