"""Write each speaker's audio to a folder."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from diarist.analysis.split import Cutter, speaker_channels
from diarist.api.pairing import paired
from diarist.audio import Source
from diarist.audio.encode import write_audio
from diarist.core.errors import OptionError
from diarist.core.spans import Span, subtract
from diarist.formats.fields import distinct
from diarist.formats.table import write_rows
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike, check_output, file_stem, identities, write_bytes

Mode = Literal["joined", "in-place", "turns"]
MANIFEST = "manifest.csv"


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
    **options: Any,
) -> list[Path]:
    """The files written, at the source's rate and with key tones silenced.

    `mode` is "joined" for each speaker's turns end to end, "in-place" for the whole recording
    with the others silenced, or "turns" for a clip a turn and a manifest. Without a `result`,
    the recording is diarized with `options`.
    """
    if mode not in ("joined", "in-place", "turns") or format not in ("wav", "flac"):
        raise OptionError("the mode is joined, in-place or turns, and the format wav or flac")
    pair = paired(source, sample_rate, result, options, keep_rate=True)
    folder, recording, turns = Path(folder), pair.recording, pair.result.by_speaker()
    cuts = list(_cuts(pair.result, mode, skip_overlap, f".{format}"))
    paths = [folder / cut.file for cut in cuts] + [folder / MANIFEST] * (mode == "turns")
    inputs = identities(Path(place) for place in (source, result) if isinstance(place, PathLike))
    for path in paths:
        check_output(path, overwrite=overwrite, inputs=inputs)
    cutter = Cutter(recording)
    channels = {speaker: speaker_channels(recording, own) for speaker, own in turns.items()}

    for cut in cuts:
        own = channels[cut.speaker]
        blocks = (
            cutter.in_place(cut.spans, own) if mode == "in-place" else cutter.joined(cut.spans, own)
        )
        write_audio(folder / cut.file, blocks, recording.rate_hz, len(own), overwrite=overwrite)
    if mode == "turns":
        in_order = sorted(cuts, key=lambda cut: cut.spans)
        rows = (
            (cut.file, f"{cut.spans[0][0]:.3f}", f"{cut.spans[0][1]:.3f}", cut.speaker)
            for cut in in_order
        )
        write_bytes(
            paths[-1],
            write_rows([("clip", "start", "end", "speaker"), *rows]).encode(),
            overwrite=overwrite,
        )
    return paths
