"""Follow known people through a recording."""

from __future__ import annotations

from typing import Annotated, Any, Unpack

from diarist import methods
from diarist.api.diarizer import Diarizer
from diarist.api.people import Current, describe_people, require_people
from diarist.api.sources import DECODING_SHARE, open_recording
from diarist.api.turns_task import TurnsTask, parameters_of
from diarist.audio import Recording, Source
from diarist.core.declarations import Option, picked, public, refuse, with_defaults
from diarist.core.errors import OptionError
from diarist.core.options import (
    ConfiguredMethod,
    Count,
    RecordingOptions,
    SideOptions,
    VoiceOptions,
    check_together,
)
from diarist.core.records import OTHER
from diarist.models.builtin import builtin_weights
from diarist.pipeline.scenes import detect_scenes
from diarist.pipeline.turns import assemble
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike
from diarist.runtime.workers import OnProgress, Workers, stage
from diarist.speakers.known import KnownFolder


class TrackOptions(RecordingOptions, VoiceOptions, total=False):
    method: Annotated[
        str | ConfiguredMethod,
        Option("neural", "neural, gaussian, gaussian-paper, fusion or gmm-ubm."),
    ]


class _ByDiarizing:
    """Diarize, then name each speaker."""

    def __init__(self, diarizer: Diarizer) -> None:
        self._diarizer = diarizer
        self.dependencies = diarizer.dependencies

    def __call__(self, recording: Recording, options: RecordingOptions) -> Diarization:
        diarized, people = self._diarizer.diarized(recording, options), self._diarizer.people
        assert people is not None
        return diarized.named(people, one_each=False, strangers=OTHER)


class _ByPaper:
    """Compare the sound with each person's model directly."""

    def __init__(self, folder: KnownFolder, method: methods.Tracker, workers: Workers) -> None:
        def fit() -> tuple[list[str], Any]:
            people = describe_people(folder, parameters_of(method), method.describe, workers)
            require_people(folder, people)
            return [*people, OTHER], workers.run(lambda: method.follow(list(people.values())))

        self._method, self._fitted = method, Current(folder, fit)

    def dependencies(self) -> object:
        self._fitted()
        return parameters_of(self._method), builtin_weights(), self._fitted.folder.stamp()

    def __call__(self, recording: Recording, options: RecordingOptions) -> Diarization:
        with stage(0.5 - DECODING_SHARE):
            scenes = detect_scenes(recording, options["channels"], options["remove"])
        names, follow = self._fitted()
        with stage(0.5):
            sides = [(scene, follow(scene)) for scene in scenes]
        result, origins = assemble(recording, sides, options)
        renamed = result.rename({label: names[own[0][1]] for label, own in origins.items()})
        return renamed.replace(method=self._method.name)


class Tracker(TurnsTask):
    """`track` for many recordings."""

    @public
    def __init__(self, *, known: PathLike, **options: Unpack[TrackOptions]) -> None:
        """`known` is a folder of known speakers."""
        self._options = options = with_defaults(TrackOptions, options)
        check_together(options)
        refuse(SideOptions, options, "when tracking")
        super().__init__({**options, "known": known})
        if isinstance(method := options["method"], str):
            method = methods.method_named(method, methods.TRACKERS)
        self._follow: _ByDiarizing | _ByPaper
        if not isinstance(method, methods.Tracker):
            shared = picked(RecordingOptions, options)
            diarizer = Diarizer(
                known=known, method=method, **picked(VoiceOptions, options), **shared
            )
            self._follow = _ByDiarizing(diarizer)
        elif options["voice_model"] or Count.of(options) != Count():
            raise OptionError(f"the {method.name} method takes neither a voice model nor a count")
        else:
            self._follow = _ByPaper(KnownFolder(known), method, self.workers)

    def dependencies(self) -> object:
        return self._follow.dependencies()

    def work(self, source: Source, name: str | None, sample_rate: int | None = None) -> Diarization:
        return self._follow(open_recording(source, sample_rate, self._options, name), self._options)


@public
def track(
    source: Source,
    sample_rate: int | None = None,
    *,
    known: PathLike,
    progress: OnProgress | None = None,
    **options: Unpack[TrackOptions],
) -> Diarization:
    """As `diarize`, but every speaker is a name from the folder `known`, or "Other"."""
    tracker = Tracker(known=known, **options)
    tracker.dependencies()  # an empty folder is refused before any audio is decoded
    return tracker.workers.run(lambda: tracker.work(source, None, sample_rate), progress)
