"""What a folder of results has been made from, so that a run that was killed can resume.

Each result has an empty marker whose name holds a digest of its input and settings. One listing
of the folder then says what is done, also in an object store.
"""

from __future__ import annotations

import hashlib
import re

from diarist.batch.stores import Store
from diarist.formats.table import write_rows
from diarist.runtime.files import PARTIAL_SUFFIX

FAILURES = "diarist-failures.tsv"
_MARKERS = ".diarist/"
_LEFT_BY_A_KILL = re.compile(rf"(.*/)?\.[0-9a-f]{{12}}{re.escape(PARTIAL_SUFFIX)}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:20]


class Ledger:
    def __init__(self, store: Store, settings: str) -> None:
        self._store, self._settings = store, settings
        self.present = set(store.stamps())
        for name in filter(_LEFT_BY_A_KILL.fullmatch, self.present):
            store.delete(name)
        self._markers = {
            name.partition("-")[0]: name for name in self.present if name.startswith(_MARKERS)
        }

    def _marker(self, result: str, stamp: str) -> str:
        return f"{_MARKERS}{_digest(result)}-{_digest(f'{stamp} {self._settings}')}"

    def is_done(self, result: str, stamp: str) -> bool:
        return result in self.present and self._marker(result, stamp) in self.present

    def write(self, result: str, stamp: str, data: bytes, *, overwrite: bool) -> None:
        """In such an order that a kill leaves neither a wrong marker nor an unmarked result."""
        marker = self._marker(result, stamp)
        if outdated := self._markers.get(marker.partition("-")[0]):
            self._store.delete(outdated)
        steps = [(marker, b"", True), (result, data, overwrite)]
        for name, content, replace in reversed(steps) if result in self.present else steps:
            self._store.write(name, content, overwrite=replace)

    def record_failures(self, failures: list[tuple[str, str]]) -> None:
        if failures:
            table = write_rows([("input", "cause"), *failures], "\t")
            self._store.write(FAILURES, table.encode(errors="replace"), overwrite=True)
        elif FAILURES in self.present:
            self._store.delete(FAILURES)
