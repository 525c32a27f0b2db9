"""Follow known people through a recording, or unknown ones across many."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from diarist.api.diarizer import Diarizer, describe_people, require_people
from diarist.api.listening import load, with_options
from diarist.audio import Source
from diarist.core.errors import DiaristError, OptionError
from diarist.core.options import Count, Settings
from diarist.core.records import OTHER, speaker_label
from diarist.core.units import Floats
from diarist.methods import TRACKERS, Method, Tracker, method_named
from diarist.pipeline.scenes import listen
from diarist.pipeline.turns import assemble
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike
from diarist.runtime.scheduling import run_all
from diarist.runtime.workers import Workers
from diarist.speakers.known import KnownFolder
from diarist.speakers.people import LINK_CAUTION, People, match_threshold


class NeuralTracking:
    """Diarize, then name each speaker."""

    def __init__(self, known: PathLike, method: Method, **options: Any) -> None:
        self._diarizer = Diarizer(known=known, method=method, **options)
        self._diarizer.load()
        self.workers = self._diarizer.workers

    def run(self, source: Source, sample_rate: int | None = None) -> Diarization:
        settings, people = self._diarizer.settings, self._diarizer.people
        assert people is not None
        analysis = self._diarizer.analyse(load(source, sample_rate, settings), settings)
        return analysis.named(people, one_each=False, strangers=OTHER)


class PaperTracking:
    """Compare the sound with each person's model directly."""

    def __init__(
        self,
        known: PathLike,
        method: Tracker,
        *,
        threads: int | None = None,
        voice_model: None = None,
        **options: Any,
    ) -> None:
        self._settings = with_options(Settings(), options)
        if voice_model or self._settings.count != Count():
            raise OptionError(f"the {method.name} method takes neither a voice model nor a count")
        self.workers, folder = Workers(threads), KnownFolder(known)
        people = describe_people(folder, repr(method), method.describe, self.workers)
        require_people(folder, people)
        self._method, self._names = method.name, [*people, OTHER]
        self._follow = self.workers.run(lambda: method.follow(list(people.values())))

    def run(self, source: Source, sample_rate: int | None = None) -> Diarization:
        recording = load(source, sample_rate, self._settings)
        heard = [(scene, self._follow(scene)) for scene in listen(recording, self._settings)]
        result, parts = assemble(recording, heard, self._settings)
        names = {label: self._names[own[0][1]] for label, own in parts.items()}
        return result.rename(names).replace(method=self._method)


def tracking(
    known: PathLike, method: str | Method | Tracker = "neural", **options: Any
) -> NeuralTracking | PaperTracking:
    chosen = method_named(method, TRACKERS) if isinstance(method, str) else method
    if isinstance(chosen, Tracker):
        return PaperTracking(known, chosen, **options)
    return NeuralTracking(known, chosen, **options)


def track(
    source: Source, sample_rate: int | None = None, *, known: PathLike, **options: Any
) -> Diarization:
    """As `diarize`, but every speaker is a name from the folder `known`, or "Other"."""
    tracker = tracking(known, **options)
    return tracker.workers.run(lambda: tracker.run(source, sample_rate))


class Linker:
    """Gives each voice the label that it had in the recordings before."""

    def __init__(self, diarizer: Diarizer) -> None:
        self._diarizer = diarizer
        self._known = diarizer.people
        self._met = People({}, match_threshold(diarizer.library.voice()).raised(LINK_CAUTION))
        self._labels_given = 0

    def hear(self, source: Source) -> tuple[Diarization, dict[str, Floats]]:
        """The slow half, which many threads can do at once."""
        settings = self._diarizer.settings
        analysis = self._diarizer.analyse(load(source, None, settings), settings)
        return analysis.result, analysis.voices()

    def relabel(self, result: Diarization, voices: dict[str, Floats]) -> Diarization:
        named = self._known.match(voices, one_each=True) if self._known else {}
        strangers = {speaker: row for speaker, row in voices.items() if speaker not in named}
        matches = named | self._met.match(strangers, one_each=True)
        labels = {speaker: label for speaker, (label, _) in matches.items()}
        for speaker in result.speakers:
            if speaker not in labels:
                labels[speaker] = speaker_label(self._labels_given)
                self._labels_given += 1
        for speaker, row in strangers.items():
            self._met.rows[labels[speaker]] = self._met.rows.get(labels[speaker], 0) + row
        return result.rename(labels).replace(match_scores=dict(matches.values()))


def link(sources: Iterable[Source], **options: Any) -> list[Diarization]:
    """Diarize each recording so that one person has one label in them all."""
    diarizer = Diarizer(**options)
    linker, results = Linker(diarizer), []
    for _, heard in run_all(list(sources), linker.hear, diarizer.workers):
        if isinstance(heard, DiaristError):
            raise heard
        results.append(linker.relabel(*heard))
    return results
