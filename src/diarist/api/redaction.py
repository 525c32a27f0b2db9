"""A copy of a recording without its key tones, spoken numbers, or chosen people or stretches."""

from __future__ import annotations

import logging
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

from diarist.api.masking import MaskingTranscriber, holds_transcripts, mask_files
from diarist.api.pairing import TurnSource
from diarist.api.results import TierOptions
from diarist.api.sources import open_recording
from diarist.api.transcriber import Transcriber
from diarist.audio import Recording, Source
from diarist.audio.encode import MAX_FLAC_CHANNELS, Bits, bits_needed, blocks_of, encoder
from diarist.audio.recording import at_analysis_rate
from diarist.batch.engine import Batch, process
from diarist.batch.task import Task
from diarist.core.declarations import (
    Option,
    Time,
    declared,
    picked,
    public,
    refuse,
    seconds,
    with_defaults,
)
from diarist.core.errors import AudioError, DiaristError, OptionError, OutputError, require_extra
from diarist.core.options import (
    CountOptions,
    DecodeOptions,
    LanguageOptions,
    NamingOptions,
    RecogniserOptions,
    SideOptions,
    StreamOptions,
    TranscribeOptions,
)
from diarist.core.spans import Span
from diarist.formats import choose_format, transcripts
from diarist.formats.rttm import as_field
from diarist.pipeline.numbers import number_spans
from diarist.pipeline.redact import redacted
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript
from diarist.runtime.files import (
    Blob,
    PathLike,
    check_output,
    identities,
    names_folder,
    write_bytes,
)
from diarist.runtime.workers import OnProgress, advance, stage
from diarist.speakers.known import KnownFolder

logger = logging.getLogger(__name__)

AudioFormat = Literal["wav", "flac"]

_SUFFIXES = {"wav": ".wav", "flac": ".flac"}
_TURN_MARGIN_SECONDS = 0.2  # a turn's edges are seldom further off


class _FindingOptions(TierOptions, SideOptions, CountOptions, NamingOptions, total=False):
    result: Annotated[
        Diarization | PathLike | None,
        Option(
            None,
            "The turns and any words, or a folder of them, to use instead of diarizing.",
        ),
    ]


class _HearingOptions(RecogniserOptions, LanguageOptions, total=False):
    pass


class RedactOptions(_HearingOptions, _FindingOptions, StreamOptions, total=False):
    numbers: Annotated[
        bool,
        Option(False, "Also silence runs of three or more spoken digits, such as card numbers."),
    ]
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


def _transcriber_for(options: RedactOptions, turns_of: TurnSource | None) -> Transcriber | None:
    """None if no words are needed, or if every result has them."""
    if not options["numbers"]:
        refuse(_HearingOptions, options, "without numbers")
        return None
    require_extra("text_to_num", "transcribe")
    if turns_of and options["result"] is not None:
        results = turns_of.given.values()
        if all(result.segments or not result.turns for result in results):
            refuse(_HearingOptions, options, "for a result that has its words")
            return None
    return Transcriber(threads=options["threads"], **picked(_HearingOptions, options))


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
        if self._speakers or options["numbers"]:
            self._turns_of = TurnSource(options["result"], options)
        else:
            refuse(_FindingOptions, options, "without a speaker or numbers", unless=["threads"])
        self._transcriber = _transcriber_for(options, self._turns_of)
        if (known := options["known"]) and self._speakers:  # a misspelt name would silence nothing
            for name in self._speakers:
                if not name.startswith("SPEAKER_"):
                    KnownFolder(known).paths_of(name)

    def dependencies(self) -> object:
        recogniser = self._transcriber and self._transcriber.recogniser.identity
        return self._turns_of and self._turns_of.dependencies(), recogniser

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
        spans = list(self._spans)
        if self._turns_of:
            with stage(0.1 if self._transcriber else 0.6):
                result = self._turns_of(recording)
            spans += self._speaker_spans(recording, result)
            with stage(0.5 if self._transcriber else 0):
                spans += self._number_spans(recording, result)
        with stage(0.2):
            clean = redacted(recording, spans)
        return self._encoded(clean, bits_needed(recording))

    def _number_spans(self, recording: Recording, result: Diarization) -> list[Span]:
        if not self._options["numbers"]:
            return []
        if result.segments or not self._transcriber:
            return number_spans(Transcript.of(result))
        return number_spans(self._transcriber(at_analysis_rate(recording), result=result))

    def _speaker_spans(self, recording: Recording, result: Diarization) -> list[Span]:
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
    format: str | None = None,
    overwrite: bool = False,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
    **options: Unpack[RedactOptions],
) -> Batch[Any]:
    """Write a recording again, at the same rate, channels and length, with key tones removed.

    Parameters
    ----------
    source
        Audio, or a folder of it, which is mirrored and resumes. A folder's bad files are listed
        in what is returned; otherwise a failure is raised. With `numbers` it may be a transcript,
        or a folder of them.
    output
        A .wav or .flac file, or a folder. With `numbers`, a transcript's suffix or `format` gives
        the words instead, with the numbers masked.
    """
    if holds_transcripts(source):
        refuse(RedactOptions, options, "for a transcript", unless=["numbers"])
        if scheduler or sample_rate or not options.get("numbers"):
            raise OptionError("for a transcript, numbers is the one option, and it must be set")
        return mask_files(Path(source), output, format, overwrite=overwrite)
    task: Any = redactor_for(source, output, format, options)
    if isinstance(source, PathLike) and sample_rate is None:
        batch = process(
            task,
            source,
            output,
            format=format,
            overwrite=overwrite,
            scheduler=scheduler,
            progress=progress,
        )
        if batch.failures and not os.path.isdir(source):
            raise batch.errors[0]
        return batch
    if scheduler:
        raise OptionError("a scheduler's workers can read only files")
    check_output(Path(output), overwrite=overwrite, inputs=identities([source, *task.inputs()]))
    chosen = choose_format(Path(output), format, dict(task.suffixes))
    found = task.workers.run(lambda: task.work(source, None, sample_rate), progress)
    write_bytes(Path(output), task.dumps([found], chosen), overwrite=overwrite)
    return Batch(written={"audio": os.fspath(output)})


def redactor_for(
    source: object, output: PathLike, format: str | None, options: RedactOptions
) -> Redactor | MaskingTranscriber:
    """For the format that is asked for, or that the output's suffix names."""
    to_folder = names_folder(output)
    to_folder |= not Path(output).suffix or (isinstance(source, PathLike) and os.path.isdir(source))
    suffixes = _SUFFIXES | (transcripts.SUFFIXES if options.get("numbers") else {})
    chosen = choose_format(None if to_folder else Path(output), format, suffixes)
    if chosen in _SUFFIXES:
        return Redactor(audio_format="flac" if chosen == "flac" else "wav", **options)
    usable = [*declared(TranscribeOptions), "result", "numbers"]
    refuse(RedactOptions, options, "when a transcript is written", unless=usable)
    return MaskingTranscriber(result=options.get("result"), **picked(TranscribeOptions, options))
