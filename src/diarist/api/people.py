"""What is derived from a folder of known speakers, kept in step with the folder."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Collection
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from diarist.audio import load_recording
from diarist.core.errors import KnownSpeakerError
from diarist.core.units import Floats
from diarist.detect.scene import Scene
from diarist.models.library import Library
from diarist.pipeline import naming
from diarist.pipeline.scenes import detect_scenes
from diarist.runtime.files import PathLike
from diarist.runtime.workers import Workers, stage
from diarist.speakers.known import KnownFolder
from diarist.speakers.people import People, match_threshold

logger = logging.getLogger(__name__)

Derived = TypeVar("Derived")


class Current(Generic[Derived]):
    """Derives again whenever the folder has changed, so that nobody removed is ever named."""

    def __init__(self, folder: KnownFolder, derive: Callable[[], Derived]) -> None:
        self.folder, self._derive = folder, derive
        self._latest: tuple[str, Derived] | None = None
        self._lock = threading.Lock()

    def __call__(self) -> Derived:
        with self._lock:
            stamp = self.folder.stamp()
            if self._latest is None or self._latest[0] != stamp:
                self._latest = None  # the old voices go even if the new cannot be read
                self._latest = stamp, self._derive()
            return self._latest[1]


def describe_people(
    folder: KnownFolder, model: str, describe: Callable[[Scene], Floats], workers: Workers
) -> dict[str, Floats]:
    """The rows of everybody whose clips hold speech."""

    def describe_clip(path: PathLike) -> Floats:
        scenes = detect_scenes(load_recording(path), "mix")
        return describe(scenes[0]) if scenes else np.zeros((0, 0))

    with stage(0):
        people = folder.describe(model, partial(workers.map, describe_clip))
    if silent := [name for name, rows in people.items() if not len(rows)]:
        logger.warning("%s: no speech in the clips of %s", folder.path, ", ".join(silent))
    return {name: rows for name, rows in people.items() if len(rows)}


def people_in(folder: KnownFolder, library: Library, workers: Workers) -> People:
    voice = library.voice()
    describe = partial(naming.describe_clip, voice=voice)
    return People(
        describe_people(folder, voice.identity, describe, workers), match_threshold(voice)
    )


def require_people(folder: KnownFolder, people: Collection[str]) -> None:
    if not people:
        raise KnownSpeakerError(
            f"{folder.path}: nobody is enrolled there; see `diarist enroll --help`"
        )
