"""Follow known people through a recording, or unknown ones across many."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from diarist.api.diarizer import Diarizer, describe_people, require_people
from diarist.api.listening import load, with_options
from diarist.audio import Source
from diarist.errors import DiaristError, OptionError
from diarist.files import PathLike
from diarist.methods import TRACKERS, Method, Tracker, method_named, naming, pipeline
from diarist.scheduling import run_all
from diarist.settings import Count, Settings
from diarist.timeline import OTHER, Diarization, speaker_label
from diarist.units import Floats
from diarist.voices.known import KnownFolder
from diarist.workers import Job, Workers


class NeuralTracking:
    """Diarize, then name each speaker."""

    def __init__(self, known: PathLike, method: Method, **options: Any) -> None:
        self._diarizer = Diarizer(known=known, method=method, **options)
        self._diarizer.load()
        self.workers = self._diarizer.workers

    def run(self, source: Source, job: Job, sample_rate: int | None = None) -> Diarization:
        settings, people = self._diarizer.settings, self._diarizer.people
        assert people is not None
        analysis = self._diarizer.analyse(load(source, sample_rate, settings, job), job, settings)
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
        self._follow = self.workers.run(lambda job: method.follow(list(people.values())))

    def run(self, source: Source, job: Job, sample_rate: int | None = None) -> Diarization:
        recording = load(source, sample_rate, self._settings, job)
        heard = [
            (scene, self._follow(scene))
            for scene in pipeline.listen(recording, self._settings, job)
        ]
        result, parts = pipeline.assemble(recording, heard, self._settings)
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
    return tracker.workers.run(lambda job: tracker.run(source, job, sample_rate))


class Linker:
    """Gives each voice the label that it had in the recordings before."""

    def __init__(self, diarizer: Diarizer) -> None:
        self._diarizer = diarizer
        self._known = diarizer.people
        self._met = naming.People(
            {}, naming.match_threshold(diarizer.library.voice()).raised(naming.LINK_CAUTION)
        )
        self._labels_given = 0

    def hear(self, source: Source, job: Job) -> tuple[Diarization, dict[str, Floats]]:
        """The slow half, which many threads can do at once."""
        settings = self._diarizer.settings
        analysis = self._diarizer.analyse(load(source, None, settings, job), job, settings)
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
