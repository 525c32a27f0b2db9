"""Write down who said what."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Unpack

from diarist.api.pairing import TurnSource
from diarist.api.results import TierOptions
from diarist.api.sources import open_recording
from diarist.audio import Source
from diarist.batch.task import Task
from diarist.core.declarations import public, with_defaults
from diarist.core.errors import require_extra
from diarist.core.options import SpeechOptions, TranscribeOptions, check_together, vocabulary_of
from diarist.core.words import Segment
from diarist.formats import check_holds_embeddings, transcripts
from diarist.models.recognition import Recogniser, check_language, load_recogniser
from diarist.pipeline.transcribe import check_request, transcribe_recording
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript
from diarist.runtime.files import PathLike
from diarist.runtime.workers import OnProgress, stage

OnSegment = Callable[[Segment], None]

_DIARIZING_SHARE = 0.1


class TranscriberOptions(TierOptions, TranscribeOptions, total=False):
    pass


@public
def transcribe(
    source: Source,
    sample_rate: int | None = None,
    *,
    result: Diarization | PathLike | None = None,
    progress: OnProgress | None = None,
    on_segment: OnSegment | None = None,
    **options: Unpack[TranscriberOptions],
) -> Transcript:
    """Every word with its times, speaker and confidence. It needs the `transcribe` extra.

    Parameters
    ----------
    source
        A path, bytes, a binary file object, an array, or `{"waveform": ..., "sample_rate": ...}`.
    sample_rate
        Of an array, in hertz.
    result
        The recording's turns, such as corrected ones. Otherwise it is diarized.
    progress
        Called now and then, on the calling thread, with the share that is done.
    on_segment
        Called with each line as it is finished, in order of time, on another thread.
    """
    transcriber = Transcriber(result=result, **options)
    return transcriber(source, sample_rate, progress=progress, on_segment=on_segment)


class Transcriber(Task[Transcript]):
    """Holds the models and threads for any number of recordings. Many threads may call it."""

    suffixes = transcripts.SUFFIXES

    @public
    def __init__(
        self,
        *,
        result: Diarization | PathLike | None = None,
        save_embeddings: bool = False,
        **options: Unpack[TranscriberOptions],
    ) -> None:
        """`result` may be a folder of results. `save_embeddings` is as in `Diarizer`."""
        require_extra("ctranslate2", "transcribe")
        self.options = options = with_defaults(TranscriberOptions, options)
        super().__init__({**options, "result": result, "save_embeddings": save_embeddings})
        if options["language"] is not None:  # before a download, not after
            check_language(options["language"])
        self._turns_of = TurnSource(result, options, also=["channels"], with_voices=save_embeddings)
        self._recogniser: Recogniser | None = None
        self._lock = threading.Lock()
        self.on_segment: OnSegment | None = None
        """For the recordings that `process` does on this machine."""

    @public
    def __call__(
        self,
        source: Source,
        sample_rate: int | None = None,
        *,
        result: Diarization | PathLike | None = None,
        name: str | None = None,
        progress: OnProgress | None = None,
        on_segment: OnSegment | None = None,
        **options: Unpack[SpeechOptions],
    ) -> Transcript:
        """As `transcribe`. `name` is the result's, and the options override the transcriber's."""
        turns_of = (
            self._turns_of if result is None else TurnSource(result, options, also=["channels"])
        )
        options = with_defaults(SpeechOptions, self.options, options)
        check_together(options)
        language = check_request(self.recogniser, options["language"], vocabulary_of(options))
        turns_of.load()

        def run() -> Transcript:
            with stage(_DIARIZING_SHARE):
                recording = open_recording(source, sample_rate, options, name)
                found = turns_of(recording, options if result is None else None)
            with stage(1 - _DIARIZING_SHARE):
                return transcribe_recording(
                    recording,
                    found.replace(name=recording.name),
                    self.recogniser,
                    channels=options["channels"],
                    language=language,
                    vocabulary=vocabulary_of(options),
                    on_segment=on_segment,
                )

        return self.workers.run(run, progress)

    @property
    def recogniser(self) -> Recogniser:
        """Its first use may download and convert the model."""
        with self._lock:
            if self._recogniser is None:
                model, device = self.options["model"], self.options["device"]
                self._recogniser = load_recogniser(model, device, self.workers.threads)
            return self._recogniser

    def load(self) -> None:
        """Load the models and the known speakers now, not at the first call."""
        check_request(self.recogniser, self.options["language"], vocabulary_of(self.options))
        self._turns_of.load()

    def dependencies(self) -> object:
        self.load()
        return self.recogniser.identity, self._turns_of.dependencies()

    def check_count(self, recordings: int) -> None:
        self._turns_of.check_count(recordings)

    def check_format(self, format: str) -> None:
        transcripts.output_format(None, format)
        if self.arguments["save_embeddings"]:
            check_holds_embeddings(format)

    def work(self, source: Source, name: str) -> Transcript:
        return self(source, name=name, on_segment=self.on_segment)

    def dumps(self, results: Sequence[Transcript], format: str) -> bytes:
        embeddings = self.arguments["save_embeddings"]
        return b"".join(
            transcripts.dumps(found, format, embeddings=embeddings) for found in results
        )
