"""What the engine asks of the work that it repeats."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from diarist.core.version import __version__
from diarist.runtime.files import Content, PathLike, walk
from diarist.runtime.workers import Workers

if TYPE_CHECKING:
    from diarist.audio import Source

Result = TypeVar("Result")

_PATH_OPTIONS = ("known", "voice_model", "model", "result")
_SHOWN_ELSEWHERE = (*_PATH_OPTIONS, "method", "threads")


def _paths(options: Mapping[str, Any]) -> dict[str, Path]:
    given = {name: options.get(name) for name in _PATH_OPTIONS}
    return {n: Path(p) for n, p in given.items() if isinstance(p, PathLike) and os.path.exists(p)}


def files_behind(options: Mapping[str, Any]) -> list[Path]:
    """The files that some options have us read, and which no output may therefore replace."""
    return [
        file
        for path in _paths(options).values()
        for file in (walk(path) if path.is_dir() else [path])
    ]


class Task(ABC, Generic[Result]):
    """Holds options, models and threads. It travels to another machine as its options alone."""

    suffixes: Mapping[str, str]
    """Of each format that a result can be written in, the default first."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.arguments = dict(options)
        self.workers = Workers(options.get("threads"))

    def __reduce__(self) -> tuple[Any, ...]:
        places = {name: os.path.abspath(path) for name, path in _paths(self.arguments).items()}
        rebuild: Callable[..., Any] = type(self)  # each task takes its own arguments by name
        return partial(rebuild, **self.arguments | places), ()

    def inputs(self) -> list[Path]:
        return files_behind(self.arguments)

    def check_count(self, recordings: int) -> None:
        """Raises if the options do not suit so many recordings."""

    def check_format(self, format: str) -> None:
        """Raises if the results cannot be written so."""

    def fingerprint(self) -> str:
        """Text that differs whenever a result could. It loads the models."""
        options = sorted(item for item in self.arguments.items() if item[0] not in _SHOWN_ELSEWHERE)
        return repr((__version__, type(self).__name__, options, self.dependencies()))

    def dependencies(self) -> object:
        """What a result depends on besides plain options: parameters, weights and people."""
        return None

    @abstractmethod
    def work(self, source: Source, name: str) -> Any:
        """One recording's result, or what `sequence` makes one from. Many threads call this."""

    def sequence(self) -> Callable[[Any], Result] | None:
        """Where a result depends on the recordings before: what finishes each, taken in order."""
        return None

    @abstractmethod
    def dumps(self, results: Sequence[Result], format: str) -> Content:
        """The content of one file."""
