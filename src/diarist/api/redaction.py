"""A copy of a recording without its key tones, and without chosen people or stretches."""

from __future__ import annotations

import logging
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Literal, Unpack

from diarist.api.pairing import TurnSource
from diarist.api.sources import open_recording
from diarist.audio import Recording, Source
from diarist.audio.encode import MAX_FLAC_CHANNELS, Bits, bits_needed, blocks_of, encoder
from diarist.batch.engine import Batch, process
from diarist.batch.task import Task
from diarist.core.declarations import Option, Time, picked, public, refuse, seconds, with_defaults
from diarist.core.errors import AudioError, DiaristError, OptionError, OutputError
from diarist.core.options import CountOptions, DecodeOptions, NamingOptions, StreamOptions
from diarist.core.spans import Span
from diarist.formats import choose_format
from diarist.formats.rttm import as_field
from diarist.pipeline.redact import redacted
from diarist.results.diarization import Diarization
from diarist.runtime.files import Blob, PathLike, check_output, identities, write_bytes
from diarist.runtime.workers import OnProgress, advance, stage
from diarist.speakers.known import KnownFolder

logger = logging.getLogger(__name__)

AudioFormat = Literal["wav", "flac"]

_SUFFIXES = {"wav": ".wav", "flac": ".flac"}
_TURN_MARGIN_SECONDS = 0.2  # a turn's edges are seldom further off


class _FindingOptions(CountOptions, NamingOptions, total=False):
    result: Annotated[
        Diarization | PathLike | None,
        Option(
            None,
            "The turns, or a folder of them, to find the speaker in without diarizing.",
        ),
    ]


class RedactOptions(_FindingOptions, StreamOptions, total=False):
    speaker: Annotated[
        str | Collection[str],
        Option((), "Also silence whenever this person talks. It can be repeated."),
    ]
    span: Annotated[
        str | Collection[str | tuple[Time, Time]],
        Option((), "Also silence this stretch, as in 1:30-1:45. It can be repeated."),
    ]


def _span(given: str | Sequence[Time]) -> Span:
    edges = given.replace("\N{EN DASH}", "-").split("-") if isinstance(given, str) else given
    if (
        len(edges) != 2
        or (span := (seconds(edges[0], "span"), seconds(edges[1], "span")))[0] >= span[1]
    ):
        raise OptionError(f"a span is a start and a later end, as in 1:30-1:45, not {given!r}")
    return span


class Redactor(Task[Blob]):
    """`redact` for `process`."""

    @public
    def __init__(
        self, *, audio_format: AudioFormat = "wav", **options: Unpack[RedactOptions]
    ) -> None:
        """Only lossless formats keep a recording's length to the sample."""
        self._options = options = with_defaults(RedactOptions, options)
        super().__init__({**options, "audio_format": audio_format})
        self.suffixes = {audio_format: _SUFFIXES[audio_format]}
        speaker, span = options["speaker"], options["span"]
        self._speakers = [speaker] if isinstance(speaker, str) else list(speaker)
        self._spans = list(map(_span, [span] if isinstance(span, str) else span))
        self._turns_of = None
        if self._speakers:
            self._turns_of = TurnSource(options["result"], options)
        else:
            refuse(_FindingOptions, options, "without a speaker to silence", unless=["threads"])
        if (known := options["known"]) and self._speakers:  # a misspelt name would silence nothing
            for name in self._speakers:
                if not name.startswith("SPEAKER_"):
                    KnownFolder(known).paths_of(name)

    def dependencies(self) -> object:
        return self._turns_of and self._turns_of.dependencies()

    def check_count(self, recordings: int) -> None:
        if self._turns_of:
            self._turns_of.check_count(recordings)

    def work(self, source: Source, name: str | None, sample_rate: int | None = None) -> Blob:
        decoding = picked(DecodeOptions, self._options)
        recording = open_recording(source, sample_rate, decoding, name, keep_rate=True)
        if late := [start for start, _ in self._spans if start >= recording.end]:
            raise AudioError(
                f"{recording.name}: it ends at {recording.end:.1f} s,"
                f" before the span at {late[0]:g} s"
            )
        with stage(0.6 if self._turns_of else 0):
            spans = [*self._spans, *self._speaker_spans(recording)]
        with stage(0.2):
            clean = redacted(recording, spans)
        return self._encoded(clean, bits_needed(recording))

    def _speaker_spans(self, recording: Recording) -> list[Span]:
        if not self._turns_of:
            return []
        result = self._turns_of(recording)
        spans: list[Span] = []
        for name in self._speakers:
            own = [t for t in result if as_field(t.speaker).casefold() == as_field(name).casefold()]
            if not own and self._options["known"] and not name.startswith("SPEAKER_"):
                logger.warning(
                    "%s: %s was not found in it, so no speech of theirs is silenced",
                    recording.name,
                    name,
                )
            elif not own:
                raise DiaristError(
                    f"{recording.name}: has no speaker {name!r};"
                    f" it has {', '.join(result.speakers) or 'none'}"
                )
            spans += (
                (max(0, t.start - _TURN_MARGIN_SECONDS), t.end + _TURN_MARGIN_SECONDS) for t in own
            )
        return spans

    def _encoded(self, recording: Recording, bits: Bits) -> Blob:
        blob, channels, (suffix,) = Blob(), len(recording.channels), self.suffixes.values()
        if suffix == ".flac" and channels > MAX_FLAC_CHANNELS:
            raise OutputError(f"{recording.name}: FLAC cannot hold {channels} channels; write WAV")
        try:
            with encoder(blob.file, suffix, recording.rate_hz, channels, bits) as write:
                for block in blocks_of(recording):
                    advance(0.7 * len(block) / recording.sample_count)
                    write(block)
            blob.file.flush()
        except OSError as error:
            raise OutputError(
                f"{recording.name}: cannot write a working file: {error.strerror}"
            ) from error
        return blob

    def dumps(self, results: Sequence[Blob], format: str) -> Blob:
        return results[0]


@public
def redact(
    source: Source,
    output: PathLike,
    *,
    sample_rate: int | None = None,
    format: AudioFormat | None = None,
    overwrite: bool = False,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
    **options: Unpack[RedactOptions],
) -> Batch[Blob]:
    """Write a recording again, at the same rate, channels and length, with key tones removed.

    Parameters
    ----------
    source
        Audio, or a folder of it, which is mirrored and resumes. A folder's bad files are listed
        in what is returned; otherwise a failure is raised.
    output
        A .wav or .flac file, or a folder.
    """
    redactor = redactor_for(source, output, format, options)
    if isinstance(source, PathLike) and sample_rate is None:
        batch = process(
            redactor, source, output, overwrite=overwrite, scheduler=scheduler, progress=progress
        )
        if batch.failures and not os.path.isdir(source):
            raise batch.errors[0]
        return batch
    if scheduler:
        raise OptionError("a scheduler's workers can read only files")
    check_output(Path(output), overwrite=overwrite, inputs=identities([source, *redactor.inputs()]))
    audio = redactor.workers.run(lambda: redactor.work(source, None, sample_rate), progress)
    write_bytes(Path(output), audio, overwrite=overwrite)
    return Batch(written={"audio": os.fspath(output)})


def redactor_for(
    source: object, output: PathLike, format: str | None, options: RedactOptions
) -> Redactor:
    """In the format that is asked for, or that the output's suffix names."""
    to_folder = os.path.isdir(output) or os.fspath(output).endswith(("/", os.sep))
    to_folder |= not Path(output).suffix or (isinstance(source, PathLike) and os.path.isdir(source))
    chosen = choose_format(None if to_folder else Path(output), format, _SUFFIXES)
    return Redactor(audio_format="flac" if chosen == "flac" else "wav", **options)
