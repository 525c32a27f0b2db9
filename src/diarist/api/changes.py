"""When the speaker or the setting changes, without knowing who speaks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict, Unpack

from diarist.api.sources import DECODING_SHARE, open_recording
from diarist.audio import Source
from diarist.audio.channels import choose_tracks
from diarist.batch.task import Task
from diarist.change.curve import Pca
from diarist.change.detector import Changes, DistanceName, configured
from diarist.core.declarations import Option, Time, picked, public, with_defaults
from diarist.core.options import DecodeOptions, ThreadOptions, stretch
from diarist.core.records import Change
from diarist.formats import changes as change_formats
from diarist.runtime.workers import OnProgress, stage


class DetectorOptions(TypedDict, total=False):
    preset: Annotated[
        Literal["default", "paper"],
        Option("default", "The settings that the options below change."),
    ]
    distance: Annotated[
        DistanceName | None,
        Option(
            None,
            "Between the two windows' Gaussians. Here bic finds what glr does, xbic what kl2 does.",
        ),
    ]
    pca: Annotated[
        Pca | None,
        Option(None, "Project each window on its own principal axes, or both on common ones."),
    ]
    components: Annotated[int | None, Option(None, "How many axes to keep.")]
    window: Annotated[Time | None, Option(None, "The time on each side of a possible change.")]
    step: Annotated[Time | None, Option(None, "The time between the points of the curve.")]
    smoothing: Annotated[Time | None, Option(None, "The length of the curve's low-pass filter.")]
    min_gap: Annotated[Time | None, Option(None, "The least time between two changes.")]
    threshold: Annotated[float | None, Option(None, "The least strength of a change.")]


class ChangeOptions(DetectorOptions, DecodeOptions, ThreadOptions, total=False):
    pass


class ChangeFinder(Task[Changes]):
    """`changes` for `process`. Each result has the `peaks`, and the `curve` at its `times`."""

    suffixes = change_formats.SUFFIXES

    @public
    def __init__(self, **options: Unpack[ChangeOptions]) -> None:
        """Nothing is downloaded."""
        self._options = with_defaults(ChangeOptions, options)
        stretch(self._options)
        self._detector = configured(**picked(DetectorOptions, self._options))
        super().__init__(self._options)

    def work(self, source: Source, name: str | None, sample_rate: int | None = None) -> Changes:
        recording = open_recording(source, sample_rate, self._options, name)
        with stage(1 - DECODING_SHARE):
            return self._detector(choose_tracks(recording, "mix")[0])

    def dependencies(self) -> object:
        return self._detector

    def dumps(self, results: Sequence[Changes], format: str) -> bytes:
        return change_formats.dumps(
            [(found.name, found.peaks) for found in results], format
        ).encode()


@public
def changes(
    source: Source,
    sample_rate: int | None = None,
    *,
    progress: OnProgress | None = None,
    **options: Unpack[ChangeOptions],
) -> tuple[Change, ...]:
    """When the speaker or the setting changes, as times with strengths."""
    finder = ChangeFinder(**options)
    return finder.workers.run(lambda: finder.work(source, None, sample_rate), progress).peaks
