"""What a folder of results has been made from, so that a run that was killed can resume.

Each result has an empty marker whose name holds a digest of its input and settings. One listing
of the folder then says what is done, also in an object store. Only the run that holds the folder
may use its ledger.
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping

from diarist.batch.stores import OWN_FOLDER, Store
from diarist.formats.table import write_rows
from diarist.runtime.files import Content

FAILURES = "diarist-failures.tsv"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:20]


def failure_table(failures: Mapping[str, str]) -> bytes:
    return write_rows([("input", "cause"), *failures.items()], "\t").encode(errors="replace")


class Ledger:
    def __init__(self, store: Store, settings: str) -> None:
        self._store, self._settings = store, settings
        self._present = set(store.stamps())
        for name in filter(store.is_leftover, self._present):
            store.delete(name)
        self._markers = {
            name.partition("-")[0]: name for name in self._present if name.startswith(OWN_FOLDER)
        }

    def _marker(self, result: str, stamp: str) -> str:
        return f"{OWN_FOLDER}{_digest(result)}-{_digest(f'{stamp} {self._settings}')}"

    def made(self, result: str) -> bool:
        """Whether an earlier run wrote this result, from whatever."""
        return f"{OWN_FOLDER}{_digest(result)}" in self._markers

    def is_done(self, result: str, stamp: str) -> bool:
        return result in self._present and self._marker(result, stamp) in self._present

    def write(self, result: str, stamp: str, content: Content, *, overwrite: bool) -> None:
        """In such an order that a kill leaves neither a wrong marker nor an unmarked result."""
        marker = self._marker(result, stamp)
        if outdated := self._markers.get(marker.partition("-")[0]):
            self._store.delete(outdated)
        steps = [(marker, b"", True), (result, content, overwrite)]
        for name, data, replace in reversed(steps) if result in self._present else steps:
            self._store.write(name, data, overwrite=replace)

    def record_failures(self, failures: Mapping[str, str]) -> None:
        if failures:
            self._store.write(FAILURES, failure_table(failures), overwrite=True)
        elif FAILURES in self._present:
            self._store.delete(FAILURES)
