"""Write each speaker's audio to a folder, from one recording or from many."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Unpack

from diarist.api.clipping import Clipper, DatasetOptions, Mode
from diarist.api.pairing import TurnSource
from diarist.api.results import ResultOptions
from diarist.api.series import Series
from diarist.api.sources import open_recording
from diarist.audio import Source
from diarist.audio.recording import RATES_HZ, describe
from diarist.batch.ledger import FAILURES, failure_table
from diarist.batch.own_files import OwnFiles
from diarist.batch.task import files_behind
from diarist.core.declarations import Option, picked, public, with_defaults
from diarist.core.errors import DiaristError, OptionError, OutputError
from diarist.formats import choose_format
from diarist.formats.datasets import LISTINGS, MANIFEST, Clip, listings
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike, identities, media_files, write_bytes
from diarist.runtime.workers import OnProgress, Workers, parallel_map, stage

_SUFFIXES = {"wav": ".wav", "flac": ".flac"}
_LOOKS_SPLIT = re.compile(r"SPEAKER_\d+(/\d{5})?\.(wav|flac)")
_WORK_FOLDER = ".diarist-turns"
_DIARIZING_SHARE = 0.7


class SplitOptions(DatasetOptions, ResultOptions, total=False):
    speaker: Annotated[
        str | Collection[str], Option((), "Write only this person. It can be repeated.")
    ]
    mono: Annotated[bool, Option(False, "Mix the channels into one.")]


@public
def split(
    source: Source,
    folder: PathLike,
    result: Diarization | PathLike | None = None,
    *,
    sample_rate: int | None = None,
    mode: Mode = "joined",
    skip_overlap: bool = False,
    format: str = "wav",
    overwrite: bool = False,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
    **options: Unpack[SplitOptions],
) -> list[Path]:
    """Write each speaker's audio with key tones removed. Returns the audio and the manifest.

    Parameters
    ----------
    source
        Audio, or a folder of it, in which a person has one label throughout. A folder's bad
        files are listed in `diarist-failures.tsv`, which is then returned too.
    folder
        It holds one split. With `overwrite`, the files of an earlier one are deleted.
    result
        The recording's turns, or a folder of them. Otherwise it is diarized.
    sample_rate
        Of the audio written, in hertz; the default is the source's. For an array it is the array's.
    mode
        "joined" for each speaker's turns end to end, "in-place" for the whole recording with the
        others silenced, or "turns" for a clip a turn and a manifest.
    skip_overlap
        Leave out what is said while somebody else talks.
    format
        "wav" or "flac".
    scheduler
        The address of a Dask scheduler whose workers diarize a folder.
    """
    place, chosen = Path(folder), with_defaults(SplitOptions, options)
    if (known := chosen["known"]) and place.resolve().is_relative_to(Path(known).resolve()):
        raise OutputError(f"{place}: is in the folder of known speakers, which is an input")
    if sample_rate is not None and sample_rate not in RATES_HZ:
        raise OptionError(f"sample_rate must be from 1,000 to 768,000 hertz, not {sample_rate}")
    clipper = Clipper(
        mode,
        _SUFFIXES[choose_format(None, format, _SUFFIXES)],
        chosen,
        speakers=[chosen["speaker"]] if isinstance(chosen["speaker"], str) else chosen["speaker"],
        skip_overlap=skip_overlap,
        rate_hz=sample_rate,
        mono=chosen["mono"],
    )
    is_folder = isinstance(source, PathLike) and os.path.isdir(source)
    read = [source, *files_behind({**options, "result": result})]
    if isinstance(source, PathLike) and is_folder:
        if place.resolve() == Path(source).resolve():
            raise OutputError(f"{place}: holds the recordings; write to a folder of its own")
        inside = place.resolve().is_relative_to(Path(source).resolve())
        paths = media_files(Path(source).resolve())
        read += (p for p in paths if not (inside and p.is_relative_to(place.resolve())))
    elif scheduler:
        raise OptionError("a scheduler goes only with a folder of recordings")
    target = OwnFiles(place, overwrite=overwrite, inputs=identities(read))
    job = _Split(clipper, target, place, mode, picked(ResultOptions, options))
    if isinstance(source, PathLike) and is_folder:
        return job.of_folder(source, result, scheduler, progress)
    return job.of_recording(
        source, sample_rate if hasattr(source, "__array__") else None, result, progress
    )


class _Split:
    def __init__(
        self, clipper: Clipper, target: OwnFiles, place: Path, mode: Mode, options: ResultOptions
    ) -> None:
        self._clipper, self._target, self._place, self._options = clipper, target, place, options
        self._listings = LISTINGS if mode == "turns" else ()
        self._workers = Workers(options.get("threads"))

    def of_recording(
        self,
        source: Source,
        sample_rate: int | None,
        result: Diarization | PathLike | None,
        progress: OnProgress | None,
    ) -> list[Path]:
        turns_of = TurnSource(result, self._options)
        turns_of.load()

        def run() -> list[Path]:
            with stage(_DIARIZING_SHARE):
                recording = open_recording(source, sample_rate, self._options, keep_rate=True)
                found = turns_of(recording).crop(recording.start, recording.end)
            self._clipper.check(found)
            stems = self._clipper.stems([found], describe(source))
            pieces = list(self._clipper.pieces(recording, found, stems))
            files = [piece.file for piece in pieces]
            self._target.clear(_LOOKS_SPLIT, [*files, *self._listings])
            with stage(1 - _DIARIZING_SHARE):
                clips = self._clipper.write(recording, found, pieces, self._target)
            return self._finish(files, clips, {})

        return self._workers.run(run, progress)

    def of_folder(
        self,
        source: PathLike,
        result: Diarization | PathLike | None,
        scheduler: str | None,
        progress: OnProgress | None,
    ) -> list[Path]:
        def part(start: float, share: float) -> OnProgress | None:
            return progress and (lambda done: progress(start + share * done))

        self._target.removable(_LOOKS_SPLIT, self._listings)  # refuse now, not after hours
        kept = self._place / _WORK_FOLDER
        results, batch = Series(result=result, **self._options).linked(
            source, kept, self._place, scheduler, part(0, _DIARIZING_SHARE)
        )
        for location, found in results.items():
            with batch.trying(location):
                self._clipper.check(found)
        results = {place: found for place, found in results.items() if place not in batch.failures}
        if not results:  # an earlier split is not given up for nothing
            shutil.rmtree(kept)
            raise DiaristError(f"{source}: none of its recordings could be used")
        stems = self._clipper.stems(results.values(), source)

        def write(location: str) -> list[Clip]:
            found, clips = results[location], list[Clip]()
            if stems.keys() & set(found.speakers):
                with batch.trying(location):
                    recording = open_recording(location, None, self._options, keep_rate=True)
                    pieces = list(self._clipper.pieces(recording, found, stems, f"{found.name}/"))
                    clips = self._clipper.write(recording, found, pieces, self._target)
            return clips

        self._target.clear(_LOOKS_SPLIT, self._listings)
        groups = self._workers.run(
            lambda: parallel_map(write, results, share=1),
            part(_DIARIZING_SHARE, 1 - _DIARIZING_SHARE),
        )
        clips = [clip for own in groups for clip in own]
        written = self._finish([clip.file for clip in clips], clips, batch.failures)
        shutil.rmtree(kept)
        return written

    def _finish(
        self, files: Sequence[str], clips: Sequence[Clip], failures: Mapping[str, str]
    ) -> list[Path]:
        contents = listings(clips, self._place) if self._listings else {}
        if failures:
            contents[FAILURES] = failure_table(failures)
        for name, content in contents.items():
            with self._target.writing(name) as path:
                write_bytes(path, content, overwrite=True)
        shown = [name for name in contents if name in (MANIFEST, FAILURES)]
        return [self._place / name for name in (*files, *shown)]
