"""Numba for the loops that NumPy cannot express, without its start-up cost on small jobs."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_INTERPRETED_STEPS = 400_000  # about as long as Numba takes to load


class Loop(Generic[Arguments, Result]):
    """A function that is interpreted until it has done enough work to be worth compiling."""

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        self._interpreted = function
        self._compiled: Callable[Arguments, Result] | None = None
        self._steps = 0
        self._lock = threading.Lock()

    def for_steps(self, steps: int) -> Callable[Arguments, Result]:
        with self._lock:
            self._steps += steps
            if self._compiled is None and self._steps > _INTERPRETED_STEPS:
                from numba import njit

                try:
                    self._compiled = njit(cache=True, nogil=True)(self._interpreted)
                except RuntimeError:  # there is nowhere to write a cache
                    self._compiled = njit(nogil=True)(self._interpreted)
            return self._compiled or self._interpreted
