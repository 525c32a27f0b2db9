"""Faster graphs made from a published model: built once, checked against it, and cached."""

from __future__ import annotations

import hashlib
import logging
import platform
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from diarist.audio import read_samples
from diarist.core.errors import ModelError, OutputError
from diarist.core.units import Floats
from diarist.models.hub import WEIGHTS, ModelFile, cache_folder
from diarist.models.runtime import RUNTIME_VERSION
from diarist.runtime.files import atomic_output
from diarist.runtime.workers import serial_blas

logger = logging.getLogger(__name__)

_PROBE = WEIGHTS / "probe.opus"
"""Synthetic speech in several conditions, for calibrating and checking a rebuilt graph."""


class RebuildError(Exception):
    """A rebuilt graph failed its check."""


@contextmanager
def running_rebuilt() -> Iterator[None]:
    """A failure inside is the rebuilt graph's, and says nothing against the model."""
    try:
        yield
    except ModelError as error:
        detail = " ".join(str(error.__cause__ or "").split())
        raise RebuildError(f"{error}. {detail}".strip()) from error


@cache
def _recipe_digest() -> str:
    """Changes with anything that could change a rebuilt graph or its verdict."""
    digest = hashlib.sha256(f"{RUNTIME_VERSION} {platform.machine()}".encode())
    for path in [*sorted(Path(__file__).parent.glob("*.py")), _PROBE]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def rebuilt_graphs(
    model: ModelFile, build_and_check: Callable[[Floats], list[bytes]]
) -> list[bytes]:
    """An empty list means that the model has to run as published."""
    path = cache_folder() / "rebuilt" / f"{model.sha256[:16]}-{_recipe_digest()}.zip"
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return [archive.read(name) for name in archive.namelist()]
    probe = read_samples(_PROBE)  # a failure here says nothing of the model, so it is not cached
    try:
        with serial_blas():  # or the calibration would depend on the number of cores
            graphs = build_and_check(probe)
    except (RebuildError, LookupError, StopIteration, TypeError, ValueError) as error:
        graphs = []
        cause = error if isinstance(error, RebuildError) else f"unfamiliar layers: {error!r}"
        logger.warning(
            "%s: could not be rebuilt for speed, and runs as it is: %s", model.path, cause
        )
    with suppress(OutputError, OSError):  # without a cache the next run only starts slower
        for outdated in path.parent.glob(f"{model.sha256[:16]}-*.zip"):
            outdated.unlink()
        with atomic_output(path, overwrite=True) as file, zipfile.ZipFile(file, "w") as archive:
            for index, graph in enumerate(graphs):
                archive.writestr(f"{index}.onnx", graph)
    return graphs
