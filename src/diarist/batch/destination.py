"""Where a run's results go: one file, or a folder that mirrors the inputs and can be resumed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from diarist import formats
from diarist.batch.inputs import Input
from diarist.batch.ledger import Ledger
from diarist.batch.stores import is_url, store_at
from diarist.core.errors import OptionError, OutputError
from diarist.runtime.files import Content, check_output, identities, names_folder


class Destination:
    def __init__(
        self,
        place: str,
        inputs: Sequence[Input],
        suffixes: Mapping[str, str],
        format: str | None,
        *,
        overwrite: bool,
        also_read: Iterable[Path],
    ) -> None:
        path, many = Path(place), len(inputs) > 1 or any(item.from_folder for item in inputs)
        names_format = path.suffix.lower() in {suffix.lower() for suffix in suffixes.values()}
        if names_folder(place) or (many and not names_format):
            self._file = None
        elif many:
            raise OptionError(f"{place}: several inputs need a folder, as in -o {path.stem}/")
        else:
            self._file = path.name
        self.format = formats.choose_format(path if self._file else None, format, dict(suffixes))
        self._suffix, self._overwrite = suffixes[self.format], overwrite
        self._store = store_at(place.removesuffix(self._file or "") or ".")
        self._locations = {item.location for item in inputs}
        self._read = identities([*self._locations, *also_read])
        self.ledger: Ledger | None = None

    def name(self, item: Input) -> str:
        return self._file or item.name + self._suffix

    def locate(self, item: Input) -> str:
        return self._store.locate(self.name(item))

    @contextmanager
    def resumable(self, fingerprint: str) -> Iterator[Ledger]:
        """Holds the folder against other runs."""
        with self._store.held():
            self.ledger = Ledger(self._store, f"{fingerprint} {self.format}")
            yield self.ledger

    @cached_property
    def _remote_names(self) -> set[str]:
        return set(self._store.stamps())

    def check(self, item: Input) -> None:
        """Raises if the item's result has nowhere to go."""
        if not is_url(target := self.locate(item)):
            check_output(Path(target), overwrite=self._overwrite, inputs=self._read)
        elif target in self._locations:
            raise OutputError(f"{target}: is an input, and an input is never replaced")
        elif not self._overwrite and self.name(item) in self._remote_names:
            raise OutputError(f"{target}: already exists; use --overwrite to replace it")

    def write(self, item: Input, stamp: str, content: Content) -> None:
        if self.ledger:
            self.ledger.write(self.name(item), stamp, content, overwrite=self._overwrite)
        else:
            self._store.write(self.name(item), content, overwrite=self._overwrite)
