"""Diarize recordings, naming whoever is known."""

from __future__ import annotations

import hashlib
import logging
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from diarist.api.listening import load, with_options
from diarist.audio import Recording, Source, load_recording
from diarist.core.errors import KnownSpeakerError, OptionError
from diarist.core.options import Listening, Settings
from diarist.core.records import speaker_label
from diarist.core.units import Floats
from diarist.core.version import __version__
from diarist.detect.scene import EVENT_KINDS, Scene
from diarist.methods import METHODS, Method, method_named
from diarist.models.library import Library
from diarist.pipeline import naming
from diarist.pipeline.naming import speaker_voices
from diarist.pipeline.scenes import listen
from diarist.pipeline.sides import label_scenes
from diarist.pipeline.turns import assemble
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike
from diarist.runtime.workers import Workers
from diarist.speakers.known import KnownFolder
from diarist.speakers.people import People, match_threshold

logger = logging.getLogger(__name__)


def describe_people(
    folder: KnownFolder, model: str, describe: Callable[[Scene], Floats], workers: Workers
) -> dict[str, Floats]:
    """The rows of everybody whose clips hold speech."""

    def describe_clip(path: PathLike) -> Floats:
        scenes = listen(load_recording(path), Listening(channels="mix"))
        return describe(scenes[0]) if scenes else np.zeros((0, 0))

    people = folder.describe(model, partial(workers.map, describe_clip))
    if silent := [name for name, rows in people.items() if not len(rows)]:
        logger.warning("%s: no speech in the clips of %s", folder.path, ", ".join(silent))
    return {name: rows for name, rows in people.items() if len(rows)}


def require_people(folder: KnownFolder, people: Collection[str]) -> None:
    if not people:
        raise KnownSpeakerError(
            f"{folder.path}: nobody is enrolled there; see `diarist enroll --help`"
        )


@dataclass(frozen=True)
class Analysis:
    result: Diarization
    voices: Callable[[], dict[str, Floats]]
    """A row of `Groups` for each speaker who said enough."""

    def named(self, people: People, *, one_each: bool, strangers: str | None = None) -> Diarization:
        """The rest are numbered afresh, or all get the label `strangers`."""
        matches = people.match(self.voices(), one_each=one_each)
        unknown = [speaker for speaker in self.result.speakers if speaker not in matches]
        names = {
            speaker: strangers or speaker_label(index) for index, speaker in enumerate(unknown)
        }
        names |= {speaker: name for speaker, (name, _) in matches.items()}
        return self.result.rename(names).replace(match_scores=dict(sorted(matches.values())))


class Diarizer:
    """Holds the models and threads for any number of recordings. Safe to call from many threads.

    `method` is a name or a configured method, `voice_model` is "campplus", "builtin" or an ONNX
    file, `known` is a folder of known speakers, read once, and `remove` lists the kinds of event
    that are kept out of speech. `options` are the fields of `Settings`; a call can override them.
    """

    def __init__(
        self,
        *,
        method: str | Method = "neural",
        voice_model: PathLike | None = None,
        known: PathLike | None = None,
        threads: int | None = None,
        remove: Collection[str] = EVENT_KINDS,
        **options: Any,
    ) -> None:
        self.settings = with_options(Settings(), options)
        if set(remove) - set(EVENT_KINDS):
            raise OptionError(f"remove must be a list of some of {', '.join(EVENT_KINDS)}")
        self.method: Method = method_named(method, METHODS) if isinstance(method, str) else method
        self.remove = tuple(remove)
        self.known = None if known is None else KnownFolder(known)
        self.library = Library(voice_model)
        self.workers = Workers(threads)
        self._people: People | None = None
        self._lock = threading.Lock()

    def load(self) -> tuple[str, ...]:
        """Load the models and the known speakers now, not at the first call. Names the models."""
        with self._lock:
            models = self.method.models(self.library)
            if self.known and self._people is None:
                people = self.people_in(self.known)
                require_people(self.known, people.rows)
                self._people = people
        return models

    @property
    def people(self) -> People | None:
        self.load()
        return self._people

    def fingerprint(self) -> str:
        """Text that differs whenever this diarizer could give another result."""
        models, digest = self.load(), hashlib.sha256()
        for name, row in self._people.rows.items() if self._people else ():
            digest.update(name.encode() + row.round(2).tobytes())
        voice = self.library.voice().identity if models else ""
        parts = (__version__, self.method.name, models, voice, self.settings, self.remove)
        return f"{parts} {digest.hexdigest()}"

    def people_in(self, folder: KnownFolder) -> People:
        voice = self.library.voice()
        rows = describe_people(
            folder, voice.identity, partial(naming.describe_clip, voice=voice), self.workers
        )
        return People(rows, match_threshold(voice))

    def __call__(
        self, source: Source, sample_rate: int | None = None, **options: Any
    ) -> Diarization:
        settings = with_options(self.settings, options)
        self.load()
        return self.workers.run(lambda: self.run(source, sample_rate, settings))

    def run(
        self,
        source: Source,
        sample_rate: int | None = None,
        settings: Settings | None = None,
    ) -> Diarization:
        """As a call, but on the current thread and as part of a job that can be watched."""
        settings = settings or self.settings
        return self.run_on(load(source, sample_rate, settings), settings)

    def run_on(self, recording: Recording, settings: Settings) -> Diarization:
        analysis = self.analyse(recording, settings)
        return analysis.named(self._people, one_each=True) if self._people else analysis.result

    def analyse(self, recording: Recording, settings: Settings) -> Analysis:
        models = self.load()
        scenes = listen(recording, settings, self.remove)
        heard = label_scenes(scenes, self.method, settings, self.library, self.remove)
        result, parts = assemble(recording, heard, settings)

        def voices() -> dict[str, Floats]:
            by_track = [speaker_voices(*track, self.library.voice()) for track in heard]
            found = {
                name: [g.rows[s] for t, s in own if (g := by_track[t])]
                for name, own in parts.items()
            }
            return {name: np.sum(rows, axis=0) for name, rows in found.items() if rows}

        return Analysis(result.replace(method=self.method.name, models=models), voices)


def diarize(source: Source, sample_rate: int | None = None, **options: Any) -> Diarization:
    """Who spoke when in a path, a binary file object, or an array with its `sample_rate`.

    `options` are those of `Diarizer`, which is the better choice for many recordings.
    """
    return Diarizer(**options)(source, sample_rate)
