"""Memory that one stage has freed, and that the next cannot use."""

from __future__ import annotations

import ctypes
import sys


def release_freed_memory() -> None:
    """glibc keeps it for the thread that freed it, so another library's threads take more."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
