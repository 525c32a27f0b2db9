"""Write each speaker's audio to a folder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Unpack

from diarist.analysis.split import Cutter, speaker_channels
from diarist.api.pairing import TurnSource
from diarist.api.results import ResultOptions
from diarist.api.sources import open_recording
from diarist.audio import Source
from diarist.audio.encode import write_audio
from diarist.batch.own_files import OwnFiles
from diarist.batch.task import files_behind
from diarist.core.declarations import public
from diarist.core.errors import OutputError
from diarist.core.spans import Span, subtract
from diarist.formats.fields import distinct
from diarist.formats.table import write_rows
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike, file_stem, identities, write_bytes
from diarist.runtime.workers import OnProgress, Workers, advance, stage

Mode = Literal["joined", "in-place", "turns"]
MANIFEST = "manifest.csv"
_LOOKS_SPLIT = re.compile(r"SPEAKER_\d+(/\d{5})?\.(wav|flac)")


@dataclass(frozen=True)
class _Cut:
    file: str
    speaker: str
    spans: list[Span]


def _cuts(result: Diarization, mode: Mode, skip_overlap: bool, suffix: str) -> Iterator[_Cut]:
    stems, overlaps = distinct(result.speakers, file_stem, str.casefold), result.overlaps()
    for speaker, spans in result.spans().items():
        spans = subtract(spans, overlaps if skip_overlap else [])
        if mode == "turns":
            yield from (
                _Cut(f"{stems[speaker]}/{n:05d}{suffix}", speaker, [span])
                for n, span in enumerate(spans, 1)
            )
        elif spans:
            yield _Cut(stems[speaker] + suffix, speaker, spans)


@public
def split(
    source: Source,
    folder: PathLike,
    result: Diarization | PathLike | None = None,
    *,
    sample_rate: int | None = None,
    mode: Mode = "joined",
    skip_overlap: bool = False,
    format: Literal["wav", "flac"] = "wav",
    overwrite: bool = False,
    progress: OnProgress | None = None,
    **options: Unpack[ResultOptions],
) -> list[Path]:
    """Write each speaker's audio, at the source's rate and with key tones removed.

    Parameters
    ----------
    folder
        It holds one split. With `overwrite`, the files of an earlier one are deleted.
    result
        The recording's turns. Otherwise it is diarized.
    mode
        "joined" for each speaker's turns end to end, "in-place" for the whole recording with the
        others silenced, or "turns" for a clip a turn and a manifest.
    skip_overlap
        Leave out what is said while somebody else talks.
    """
    workers, place = Workers(options.get("threads")), Path(folder)
    if (known := options.get("known")) and place.resolve().is_relative_to(Path(known).resolve()):
        raise OutputError(f"{place}: is in the folder of known speakers, which is an input")
    target = OwnFiles(
        place, overwrite=overwrite, inputs=identities([source, result, *files_behind(options)])
    )
    turns_of = TurnSource(result, options)
    turns_of.load()

    def run() -> list[Path]:
        with stage(0.7):
            recording = open_recording(source, sample_rate, options, keep_rate=True)
            found = turns_of(recording).crop(recording.start, recording.end)
        cuts = list(_cuts(found, mode, skip_overlap, f".{format}"))
        names = [cut.file for cut in cuts] + [MANIFEST] * (mode == "turns")
        with target.replacing(names, looks_ours=_LOOKS_SPLIT):
            cutter = Cutter(recording)
            channels = {
                name: speaker_channels(recording, own) for name, own in found.by_speaker().items()
            }
            for cut in cuts:
                advance(0.3 / len(cuts))
                own = channels[cut.speaker]
                blocks = (cutter.in_place if mode == "in-place" else cutter.joined)(cut.spans, own)
                write_audio(
                    place / cut.file, blocks, recording.rate_hz, len(own), overwrite=overwrite
                )
            if mode == "turns":
                write_bytes(place / MANIFEST, _manifest(cuts), overwrite=overwrite)
        return [place / name for name in names]

    return workers.run(run, progress)


def _manifest(cuts: list[_Cut]) -> bytes:
    rows = (
        (cut.file, f"{cut.spans[0][0]:.3f}", f"{cut.spans[0][1]:.3f}", cut.speaker)
        for cut in sorted(cuts, key=lambda cut: cut.spans)
    )
    return write_rows([("clip", "start", "end", "speaker"), *rows]).encode()
